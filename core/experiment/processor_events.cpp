// What happens at a certain frame and is not a request for new settings.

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
    const auto& replay = pipeline_.in_force().settings.replay;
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

void Processor::restart_baseline() {
    pipeline_->restart_baseline();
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
