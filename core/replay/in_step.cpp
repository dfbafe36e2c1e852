#include "core/replay/in_step.h"

#include <algorithm>
#include <cmath>

#include "core/files/stack_files.h"
#include "core/recording/frames_table.h"
#include "core/recording/recorded_sets.h"

namespace ringscope {
namespace {

std::vector<double> arrivals_in_recording(const std::filesystem::path& recording) {
    std::vector<double> times_s;
    std::error_code absent;
    const auto mark = is_regular_file(recording, absent) ? StackMark::of(recording) : std::nullopt;
    if (!mark || !mark->recording) return times_s;
    if (const int pages = pages_per_set(recorded_layout(recording)); pages > 1) {
        const RecordedSets recorded = read_recorded_sets(recording, pages).value();
        for (const RecordedSets::Set& set : recorded.sets) times_s.push_back(set.host_time_s);
    } else {
        for (const auto& part : read_frames_table(frames_table_path(recording)).value_or(ListedFrames{})) {
            for (const ListedFrame& frame : part) times_s.push_back(frame.host_time_s);
        }
    }
    if (!times_s.empty() && (times_s.front() <= 0 || !std::ranges::is_sorted(times_s))) times_s.clear();
    return times_s;
}

}  // namespace

std::optional<InStep> InStep::of(const std::filesystem::path& first, const std::filesystem::path& second) {
    InStep step;
    step.second_s_ = arrivals_in_recording(second);
    if (step.second_s_.empty()) return std::nullopt;
    step.first_s_ = arrivals_in_recording(first);
    if (step.first_s_.empty() || step.first_s_.back() < step.second_s_.front() ||
        step.second_s_.back() < step.first_s_.front()) {
        return std::nullopt;
    }
    return step;
}

// After a kill, a stack may have a few more pages than its table has rows.
double InStep::arrival_of(std::int64_t first_frame) const {
    return first_s_[std::clamp<std::int64_t>(first_frame, 0, std::ssize(first_s_) - 1)];
}

std::int64_t InStep::second_frame(std::int64_t first_frame) const {
    const auto later = std::ranges::upper_bound(second_s_, arrival_of(first_frame));
    return std::max<std::int64_t>(later - second_s_.begin() - 1, 0);
}

bool InStep::covers(std::int64_t first_frame) const {
    const double usual_step_s =
        (second_s_.back() - second_s_.front()) / static_cast<double>(second_s_.size());
    const double distance_s = std::abs(arrival_of(first_frame) - second_s_[second_frame(first_frame)]);
    return distance_s <= std::max(3 * usual_step_s, 0.25);
}

}  // namespace ringscope
