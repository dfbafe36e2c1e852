#include "core/settings/motion_settings.h"

#include <algorithm>

#include "core/replay/replay.h"
#include "core/settings/value_parsing.h"

namespace ringscope {

void parse_value(std::string_view text, MotionTemplate& value) {
    const std::string_view word = text.substr(0, text.find(':'));
    if (word == "first") {
        text.remove_prefix(std::min(text.size(), word.size() + 1));
        value = {.first_frames = number_in_setting<int>(text, "expected a number of frames, as in first:30")};
    } else {
        value = {.file = std::string(text)};
    }
}

std::string value_text(const MotionTemplate& value) {
    return value.file.empty() ? fmt::format("first:{}", value.first_frames) : value.file;
}

bool corrects_motion(const Settings& settings) {
    const auto corrects = [](const ProcessSettings& process) {
        return process.motion.model != MotionModel::none;
    };
    return settings.replay ? std::ranges::any_of(settings.replay->stages, corrects, &ReplayStage::process)
                           : corrects(settings.process);
}

std::string template_file(const ProcessSettings& process) {
    return process.motion.match_to.value_or(MotionTemplate{}).file;
}

bool have_same_template(const ProcessSettings& a, const ProcessSettings& b) {
    return a.motion.model == b.motion.model &&
           a.motion.match_to.value_or(MotionTemplate{}) == b.motion.match_to.value_or(MotionTemplate{}) &&
           a.crop == b.crop && a.dark_file == b.dark_file && a.offset == b.offset &&
           a.flat_file == b.flat_file && a.dark_files == b.dark_files && a.offsets == b.offsets &&
           a.flat_files == b.flat_files && a.channel_swap == b.channel_swap;
}

}  // namespace ringscope
