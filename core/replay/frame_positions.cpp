#include "core/replay/frame_positions.h"

#include <algorithm>

#include "core/files/stack_files.h"
#include "core/recording/frames_table.h"
#include "core/recording/recorded_sets.h"

namespace ringscope {
namespace {

/// Keeps the sums below from overflowing, whatever a damaged file says.
std::int64_t plausible_sequence(std::int64_t sequence) {
    return std::clamp<std::int64_t>(sequence, 0, std::int64_t{1} << 60);
}

}  // namespace

FramePositions::FramePositions(const std::filesystem::path& first_part, std::int64_t first_sequence,
                               int pages_per_set)
    : first_unlisted_(plausible_sequence(first_sequence)) {
    if (pages_per_set > 1) {
        const RecordedSets recorded = read_recorded_sets(first_part, pages_per_set).value_or(RecordedSets());
        for (const RecordedSets::Set& set : recorded.sets) add(set.live_number.value_or(first_unlisted_));
        return;
    }
    const CountedFrames parts = read_counted_frames(frames_table_path(first_part)).value_or(CountedFrames());
    for (std::size_t part = 0; part < parts.size(); ++part) {
        // A part that is gone takes no positions.
        if (!StackMark::of(part_path(first_part, static_cast<int>(part)))) continue;
        for (const CountedFrame& frame : parts[part]) add(frame.set.value_or(frame.listed.sequence));
    }
}

void FramePositions::add(std::int64_t sequence) {
    sequences_.push_back(std::max(plausible_sequence(sequence), first_unlisted_ - 1));
    first_unlisted_ = sequences_.back() + 1;
}

std::int64_t FramePositions::at_or_after(std::int64_t sequence) const {
    sequence = plausible_sequence(sequence);
    if (sequence >= first_unlisted_) return listed() + sequence - first_unlisted_;
    return std::ranges::lower_bound(sequences_, sequence) - sequences_.begin();
}

std::int64_t FramePositions::after(std::int64_t sequence) const {
    return at_or_after(plausible_sequence(sequence) + 1);
}

}  // namespace ringscope
