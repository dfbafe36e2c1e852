// What happens at a certain frame and is not a request for new settings.

#include <cstring>

#include "core/experiment/processor.h"
#include "core/replay/replay.h"

namespace ringscope {

bool Processor::prepare_for(const FrameStamp& stamp) {
    const bool has_new_rate = source_->fps != pipeline_.in_force().source.fps;
    const bool has_new_doubt = stamp.doubt != pipeline_.in_force().phase_doubt;
    if (has_new_rate || has_new_doubt || stamp.camera != pipeline_.in_force().camera) {
        drain();
        pipeline_.notes().camera = stamp.camera;
        pipeline_.notes().source.fps = source_->fps;
        pipeline_.notes().phase_doubt = stamp.doubt;
        if (has_new_rate || has_new_doubt) shared_.recorder.note_settings(stamp.number, pipeline_.in_force());
        sinks_.note_change({stamp.number, pipeline_.in_force()});
    }
    const Settings& settings = pipeline_.in_force().settings;
    if (settings.rois.empty() && sinks_.wants_traces() != pipeline_.traces_are_wanted)
        configure(Settings(settings), false);
    const auto& replay = settings.replay;
    if (replay && replay->skips(stamp.number)) {
        shared_.recorder.note_processing_drop(stamp.number);
        return false;
    }
    if (replay) follow_replay(stamp.number);
    return true;
}

void Processor::follow_replay(std::int64_t frame) {
    const std::shared_ptr<const Replay> replay = pipeline_.in_force().settings.replay;
    const ReplayStage& stage = replay->stage_at(frame);
    if (&stage != &replay->stage_at(std::exchange(pipeline_.replayed_frame, frame)))
        configure(Settings(pipeline_.in_force().settings), false, true);
    if (!pipeline_.in_force().settings.replay) return;
    replay_template(stage, frame);
    if (frame != stage.frame) return;
    drain();
    if (stage.restarts_history) pipeline_->restart_history();
    if (stage.restarts_history || stage.restarts_baseline) restart_baseline();
    if (const Image* baseline = stage.baseline()) pipeline_->upload_baseline(baseline->view());
}

// On the host, so that a repeat never enters an average or a reference.
bool Processor::skip_if_repeated(const SharedFrame& frame) {
    if (!pipeline_.in_force().settings.process.skip_repeats) return false;
    const std::span<const std::byte> pixels = frame.slot.bytes();
    if (pixels.size() != last_pixels_.size() ||
        std::memcmp(pixels.data(), last_pixels_.data(), pixels.size()) != 0) {
        last_pixels_.resize(pixels.size());
        std::memcpy(last_pixels_.data(), pixels.data(), pixels.size());
        return false;
    }
    if (frame.stamp.use == FrameUse::history) return true;
    drain();
    if (last_submitted_.use ==
        FrameUse::history) {  // A seek aimed at it, and gets the frame that it repeats.
        last_submitted_.use = FrameUse::view;
        if (contrast_is_due_) retake_contrast();
        redraw();
    }
    if (frame.stamp.use == FrameUse::view) return true;
    next_frame_ = frame.stamp.number + 1;
    const std::int64_t count =
        skipped_repeats_.note({.stamp = frame.stamp, .repeated = true}, source_->seekable);
    shared_.with([&](SharedState::Facts& facts) { facts.status.repeats_skipped = count; });
    sinks_.note_repeat();
    return true;
}

void Processor::finish_traces(Measurements& frame) {
    if (auto warning = traces_.finish(frame))
        shared_.notices.add(Notice::Level::warning, std::move(*warning));
}

void Processor::restart_baseline() {
    pipeline_->restart_baseline();
    traces_.restart_baseline();
    note_baseline_restart();
    shared_.recorder.note_settings(next_frame_, pipeline_.in_force());
    sinks_.note_change({next_frame_, pipeline_.in_force()});
}

void Processor::note_baseline_restart() {
    pipeline_.notes().baseline_from = next_frame_;
    pipeline_.notes().baseline.reset();
    history_is_new_ = true;
}

// A recording that lacks the baseline's frames saves the baseline itself.
void Processor::keep_baseline(const Measurements& frame) {
    const Provenance& now = pipeline_.in_force();
    if (now.baseline || frame.baseline_pending || now.recipe->baseline_frames() == 0) return;
    pipeline_.notes().baseline = std::make_shared<const Image>(pipeline_->download_baseline());
    shared_.recorder.note_settings(frame.stamp.number, now);
}

}  // namespace ringscope
