// When a motion template that is made of frames is begun, kept and brought back.

#include "core/experiment/processor.h"
#include "core/replay/replay.h"
#include "core/settings/motion_settings.h"

namespace ringscope {

void Processor::restart_template() {
    Provenance& now = pipeline_.notes();
    pipeline_->restart_template();
    now.motion_template.reset();
    // The player reads a file's first frames again.
    now.template_from = source_->seekable && !now.settings.replay ? 0 : next_frame_;
}

// A new template would put a camera's scene somewhere else, away from the ROIs that were drawn on it.
void Processor::carry_template_over(const Provenance& before, bool history_begins) {
    const Settings& settings = pipeline_.in_force().settings;
    const bool goes_on = !history_begins && !source_->seekable && !settings.replay;
    if (goes_on && before.motion_template && have_same_template(before.settings.process, settings.process)) {
        pipeline_->upload_template(before.motion_template->view());
    } else {
        restart_template();
    }
}

// A recording that lacks the template's frames saves the template itself.
void Processor::keep_template(const Measurements& frame) {
    const Provenance& now = pipeline_.in_force();
    if (now.motion_template || frame.template_pending || now.recipe->template_frames() == 0) return;
    pipeline_.notes().motion_template = std::make_shared<const Image>(pipeline_->download_template());
    shared_.recorder.note_settings(frame.stamp.number, now);
}

void Processor::replay_template(const ReplayStage& stage, std::int64_t frame) {
    const SharedImage saved = stage.motion_template();
    const bool restarts = frame == stage.frame && (stage.restarts_template || stage.restarts_history);
    if (saved ? saved == pipeline_.in_force().motion_template : !restarts) return;
    drain();
    if (!saved) return restart_template();
    pipeline_->upload_template(saved->view());
    pipeline_.notes().motion_template = saved;
    // It is older than this file, so a recording of the replay must save it too.
    pipeline_.notes().template_from = -1;
    shared_.recorder.note_settings(frame, pipeline_.in_force());
}

}  // namespace ringscope
