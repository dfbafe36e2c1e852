#include "core/pipeline/motion_cautions.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/sources/demo/demo_source.h"

namespace ringscope {

std::vector<std::string> motion_notices(const Recipe& recipe, const SourceInfo& source,
                                        const std::string& location) {
    std::vector<std::string> notices;
    if (source.frames && recipe.template_frames() > *source.frames) {
        notices.push_back(
            fmt::format("The template takes {} frames and {} has {}, so it is made of those alone.",
                        recipe.template_frames(), source.name, *source.frames));
    }
    if (recipe.motion && !recipe.flat && !is_demo_location(location)) {
        notices.emplace_back(
            "There is no flat field. Dust and patterns on a camera's sensor do not move, and pull the shifts "
            "toward 0. Give --flat, unless the frames come from a scanning microscope.");
    }
    return notices;
}

void MotionCautions::configure(const Job& job, const std::vector<Roi>& rois) {
    const std::vector<Leeway> before = std::exchange(leeways_, {});
    if (recipe_ != job.recipe) held_.clear();
    recipe_ = job.recipe;
    if (!job.recipe.motion) return;
    const Size frame = job.recipe.cropped_format().size;
    const int bin = job.recipe.bin;
    const auto width = static_cast<std::uint32_t>(frame.width / bin);
    for (std::size_t i = 0; i < std::min(rois.size(), job.masks.size()); ++i) {
        if (job.masks[i].empty()) continue;
        Leeway leeway{rois[i].name, frame.width, frame.width, frame.height, frame.height};
        for (const PixelRun& run : job.masks[i]) {
            const auto x = static_cast<int>(run.first % width);
            const auto y = static_cast<int>(run.first / width);
            const auto last_y = static_cast<int>((run.first + run.count - 1) / width);
            const auto end_x = static_cast<int>(last_y > y ? width : x + run.count);
            leeway.left = std::min(leeway.left, last_y > y ? 0 : x * bin);
            leeway.right = std::min(leeway.right, frame.width - end_x * bin);
            leeway.up = std::min(leeway.up, y * bin);
            leeway.down = std::min(leeway.down, frame.height - (last_y + 1) * bin);
        }
        leeways_.push_back(std::move(leeway));
    }
    if (leeways_ != before) held_.erase(Caution::roi_moved_out);
}

bool MotionCautions::inspect(const Measurements& frame) {
    if (!frame.shift) return false;
    for (auto& caution : held_) --caution.second.frames_left;
    const std::size_t count = held_.size();
    const std::int64_t number = frame.stamp.number;
    if (!frame.shift->score) {
        raise(Caution::motion_unmatched,
              fmt::format("Frame {} has no features in common with the template, so it was not moved. Such "
                          "frames have no score in --shifts. If the movie begins dark, so does its template: "
                          "give --template FILE.",
                          number));
    }
    if (frame.shift->at_limit) {
        raise(Caution::motion_at_limit,
              fmt::format("Frame {} has moved beyond the search limit of {} pixels, so it is not fully "
                          "corrected. Raise --max-shift.",
                          number, recipe_->motion->max_shift_px));
    }
    if (const std::string rois = lost_rois(*frame.shift); !rois.empty()) {
        raise(Caution::roi_moved_out,
              fmt::format("In frame {}, motion has taken pixels of {} out of the frame. An ROI's trace then "
                          "rests on the pixels that are left, and is empty if there are none.",
                          number, rois));
    }
    const bool has_new = held_.size() > count;
    return std::erase_if(held_, [](const auto& caution) { return caution.second.frames_left <= 0; }) > 0 ||
           has_new;
}

void MotionCautions::add_to(CautionTexts& texts) const {
    for (const auto& [kind, held] : held_) texts[kind] = held.text;
}

std::string MotionCautions::lost_rois(const Shift& shift) const {
    const bool is_rounded = info_of(recipe_->operation).needs_speckle;
    const double dx = is_rounded ? std::rint(shift.dx) : shift.dx;
    const double dy = is_rounded ? std::rint(shift.dy) : shift.dy;
    const auto is_lost = [dx, dy](const Leeway& leeway) {
        return -dx > leeway.left || dx > leeway.right || -dy > leeway.up || dy > leeway.down;
    };
    const auto count = std::ranges::count_if(leeways_, is_lost);
    if (count == 0) return {};
    return fmt::format("the ROI \"{}\"{}", std::ranges::find_if(leeways_, is_lost)->roi,
                       count > 1 ? fmt::format(" and {} more", count - 1) : "");
}

void MotionCautions::raise(Caution kind, std::string text) {
    constexpr int frames_held = 300;
    held_.try_emplace(kind, Held{std::move(text)}).first->second.frames_left = frames_held;
}

}  // namespace ringscope
