#include "core/engine/playback.h"

#include <algorithm>

namespace ringscope {

bool Playback::is_mid_seek() const {
    return owes_frame() && Clock::now() - sought_ < std::chrono::milliseconds(250);
}

void Playback::seek(std::int64_t frame, Pipeline& pipeline, const Recipe& recipe) {
    const auto source = feed_->status().source;
    if (!source->seekable) return;
    if (source->frames) frame = std::min(frame, *source->frames - 1);
    goal_ = std::max<std::int64_t>(frame, 0);
    sought_ = Clock::now();
    jump(goal_, 1, pipeline, recipe);
}

void Playback::step(int frames, Pipeline& pipeline, const Recipe& recipe) {
    constexpr int farthest_read_through = 8;
    if (frames > 0 && (frames <= farthest_read_through || !feed_->status().source->seekable)) {
        goal_ += frames;
        feed_->allow(frames);
    } else if (frames != 0) {
        seek(goal_ + frames, pipeline, recipe);
    }
}

void Playback::loop(Pipeline& pipeline, const Recipe& recipe) {
    goal_ = -1;
    jump(0, 0, pipeline, recipe);
}

void Playback::jump(std::int64_t frame, int steps, Pipeline& pipeline, const Recipe& recipe) {
    // A baseline that the user set stays. The file's own is still growing during its first frames.
    const bool keep = baseline_complete_ && (baseline_from_ > 0 || frame >= baseline_length(recipe) - 1);
    pipeline.restart_history();
    if (!keep) {
        pipeline.restart_baseline();
        baseline_from_ = 0;
        baseline_complete_ = false;
    }
    next_ = frame;
    catching_up_ = true;
    feed_->play(Playlist::leading_to(frame, recipe, keep), steps);
}

void Playback::restore_history(Pipeline& pipeline, const Recipe& recipe) {
    baseline_complete_ = false;
    baseline_from_ = 0;
    if (!feed_->status().source->seekable) return;
    pipeline.restart_history();
    pipeline.restart_baseline();
    // The frame on screen is read again too, so that it can be redrawn.
    Playlist playlist = Playlist::leading_to(std::max<std::int64_t>(next_ - 1, 0), recipe, false);
    playlist.shown_from = next_;
    playlist.resumes = true;
    catching_up_ = true;
    feed_->play(playlist, owes_frame() ? static_cast<int>(goal_ - next_ + 1) : 0);
}

void Playback::restart_baseline(Pipeline& pipeline) {
    pipeline.restart_baseline();
    baseline_from_ = next_;
    baseline_complete_ = false;
}

void Playback::note_result(const Measurements& frame, bool hidden) {
    baseline_complete_ = !frame.baseline_pending;
    processed_ = frame.stamp.number;
    if (hidden) return;
    next_ = processed_ + 1;
    goal_ = std::max(goal_, processed_);
}

void Playback::note_end() {
    catching_up_ = false;
    next_ = processed_ + 1;
    goal_ = processed_;
}

}  // namespace ringscope
