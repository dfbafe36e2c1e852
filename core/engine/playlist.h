#pragma once

#include <cstdint>

#include "core/pipeline/job.h"

namespace ringscope {

/// How to read a file so that a frame comes out as if the file had played from its start: the baseline's
/// frames, a jump to the history, and on from there. Frames before `shown_from` only feed the pipeline.
struct Playlist {
    std::int64_t baseline_frames = 0;
    std::int64_t history_from = 0;
    std::int64_t shown_from = 0;
    bool resumes = false;  ///< It goes on where playing had got to, so no frame is recorded twice.

    /// For the result of `frame`. With `has_baseline`, the pipeline holds a `first:N` baseline already.
    static Playlist leading_to(std::int64_t frame, const Recipe& recipe, bool has_baseline);

    std::int64_t first() const { return baseline_frames > 0 ? 0 : history_from; }
    std::int64_t after(std::int64_t frame) const;
};

/// N for a `first:N` reference that the operation uses; otherwise 0.
int baseline_length(const Recipe& recipe);

}  // namespace ringscope
