#pragma once

#include <cstdint>
#include <memory>

#include "core/engine/feed.h"
#include "core/pipeline/pipeline.h"

namespace ringscope {

/// Where a file stands, and how to get the pipeline to another of its frames. Processing thread only. Calls
/// that take the pipeline need nothing in flight.
class Playback {
public:
    Playback() = default;
    explicit Playback(std::shared_ptr<Feed> feed) : feed_(std::move(feed)) {}

    /// The frame to be shown next.
    std::int64_t next() const { return next_; }
    /// Where the `first:N` baseline begins.
    /// A frame that the user asked for has not been processed yet.
    bool owes_frame() const { return goal_ >= next_; }
    /// The history is being read again, so the pipeline's last frame is not the one on screen.
    bool is_catching_up() const { return catching_up_; }
    /// A seek is on its way and new enough to be worth finishing, which keeps a dragged slider showing
    /// frames.
    bool is_mid_seek() const;

    void seek(std::int64_t frame, Pipeline& pipeline, const Recipe& recipe);
    void step(int frames, Pipeline& pipeline, const Recipe& recipe);
    /// Back to the start, on the beat.
    void loop(Pipeline& pipeline, const Recipe& recipe);
    /// Reads the history again, after a new recipe or pipeline has lost it.
    void restore_history(Pipeline& pipeline, const Recipe& recipe);
    void restart_baseline(Pipeline& pipeline);

    void note_result(const Measurements& frame, bool hidden);
    void note_caught_up() { catching_up_ = false; }
    void note_end();

private:
    void jump(std::int64_t frame, int steps, Pipeline& pipeline, const Recipe& recipe);

    std::shared_ptr<Feed> feed_;
    std::int64_t next_ = 0;
    std::int64_t goal_ = -1;       ///< The frame on screen once every step and seek is done.
    std::int64_t processed_ = -1;  ///< The pipeline's last frame, hidden or not.
    std::int64_t baseline_from_ = 0;
    bool baseline_complete_ = false;
    bool catching_up_ = false;
    Clock::time_point sought_;
};

}  // namespace ringscope
