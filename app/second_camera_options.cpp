#include "app/second_camera_options.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/files/stack_files.h"

namespace ringscope {

std::shared_ptr<const Options> second_camera_options(const std::optional<std::string>& source,
                                                     const std::vector<std::string>& assignments,
                                                     bool as_recorded) {
    if (!source && !assignments.empty())
        throw UsageError("--also-set is for a second camera. Add --also SOURCE.");
    if (!source) return nullptr;
    Options second{.source = source};
    for (const std::string& assignment : assignments) {
        const std::size_t sign = assignment.find('=');
        if (sign == std::string::npos || sign + 1 == assignment.size())
            throw UsageError(fmt::format("--also-set {}: expected NAME=VALUE, such as fps=15.", assignment));
        OptionValue value{assignment.substr(0, sign), assignment.substr(sign + 1)};
        if (value.name == "preset") {
            second.preset = load_preset(value.text);
        } else {
            second.given.push_back(std::move(value));
        }
    }
    if (as_recorded) second.recorded = AsRecorded::load(*source);
    try {
        second.over({});
    } catch (const UsageError& error) {
        throw UsageError(std::string("For the second camera: ") + error.what());
    }
    return std::make_shared<const Options>(std::move(second));
}

void add_second_camera_files(const Options& options, std::vector<Output>& outputs,
                             std::vector<std::filesystem::path>& inputs) {
    if (options.recording)
        outputs.push_back({camera_recording_path(options.recording->path, 1), Output::Kind::recording});
    const std::vector<std::filesystem::path> own = inputs_of(options.also->over({}));
    inputs.insert(inputs.end(), own.begin(), own.end());
}

}  // namespace ringscope
