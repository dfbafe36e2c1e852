#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace ringscope {

/// Turns the live run's frame numbers, which run.json uses, into positions in the recording.
class FramePositions {
public:
    /// Frames that run.frames.csv does not list, or all if it is lost, are taken to follow without a gap.
    /// With several `pages_per_set`, the positions are those of the complete sets.
    FramePositions(const std::filesystem::path& first_part, std::int64_t first_sequence, int pages_per_set);

    /// The position of the first recorded frame whose number is at least `sequence`.
    std::int64_t at_or_after(std::int64_t sequence) const;
    std::int64_t after(std::int64_t sequence) const;
    /// How many frames the table lists.
    std::int64_t listed() const { return std::ssize(sequences_); }

private:
    void add(std::int64_t sequence);

    std::vector<std::int64_t> sequences_;  ///< They never decrease.
    std::int64_t first_unlisted_;
};

}  // namespace ringscope
