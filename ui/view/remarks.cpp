#include "ui/view/remarks.h"

#include <algorithm>

#include "core/settings/per_channel.h"
#include "core/sources/channels/phase_doubt.h"
#include "ui/recording/recording_words.h"
#include "ui/widgets/form.h"
#include "ui/widgets/window_words.h"

namespace ringscope::ui {
namespace {

QString nan_meaning_of(const Recipe& recipe) {
    if (recipe.divides()) return "no value, as where channel 1 is at or below the ratio floor";
    if (recipe.motion) return "no value, as where motion has taken the scene out of the frame";
    if (!recipe.alignment.empty()) return "no value, as at the edge of a moved channel";
    return to_qt(info_of(recipe.operation).nan_meaning);
}

void add_remarks_on_motion(const Recipe& recipe, const Measurements& frame, std::vector<Remark>& remarks) {
    if (!recipe.motion || !frame.shift) return;
    if (frame.template_pending)
        remarks.push_back({QString("Making the motion template (%1 frames)").arg(recipe.template_frames())});
    if (!frame.shift->score) remarks.push_back({"Not matched: this frame was left where it is", true});
    if (frame.shift->at_limit)
        remarks.push_back({"At the search limit: this frame is not fully corrected", true});
}

void add_remarks_on_recipe(const Recipe& recipe, const Measurements& frame, std::vector<Remark>& remarks) {
    if (frame.baseline_pending) {
        remarks.push_back({QString("Collecting the baseline (%1 frames)").arg(recipe.reference.count), true});
    }
    const OperationInfo& operation = info_of(recipe.operation);
    if (!operation.remark.empty()) remarks.push_back({to_qt(operation.remark)});
}

}  // namespace

std::vector<Remark> remarks_on(const LiveModel& model) {
    const StreamStatus& status = model.status();
    const auto& frame = model.measurements();
    std::vector<Remark> remarks;
    if (status.recording.state == RecordingStatus::State::recording && status.recording.failure.empty()) {
        const QString trouble = recording_trouble(status.recording).text;
        if (!trouble.isEmpty()) remarks.push_back({"Recording: " + trouble, true});
    }
    if (!frame || !status.recipe || !status.source) return remarks;

    if (status.state == RunState::paused && status.source->live) {
        remarks.push_back({"View frozen; the source runs on", true});
    }
    if (frame->stamp.doubt) remarks.push_back({to_qt(in_words(frame->stamp.doubt)), true});
    if (const std::int64_t sets = status.timing.drops.incomplete_sets; sets > 0)
        remarks.push_back({QString("Incomplete sets dropped: %1").arg(sets)});
    add_remarks_on_recipe(*status.recipe, *frame, remarks);
    add_remarks_on_motion(*status.recipe, *frame, remarks);
    if (contrast_follows(model.settings())) {
        remarks.push_back({"Contrast follows the image"});
    }
    const auto lacks_values = [](const ChannelSummary& channel) { return channel.statistics.not_finite > 0; };
    if (std::ranges::any_of(frame->channels, lacks_values))
        remarks.push_back({"Teal: " + nan_meaning_of(*status.recipe)});
    if (model.settings().process.skip_repeats && status.repeats_skipped > 0) {
        remarks.push_back({QString("Repeated frames skipped: %1").arg(status.repeats_skipped)});
    } else if (frame->repeated) {
        remarks.push_back(
            {QString("This frame repeats the last (%1 so far)").arg(status.frames_repeated), true});
    } else if (status.frames_repeated > 0) {
        remarks.push_back({QString("Repeated frames: %1").arg(status.frames_repeated)});
    }
    if (frame->threshold) remarks.push_back({"Threshold: " + threshold_area_text(model)});
    return remarks;
}

std::optional<Banner> banner_for(const StreamStatus& status) {
    switch (status.awaits_first_sender ? RunState::waiting_for_sender : status.state) {
        case RunState::idle: return Banner{"No source", "Drop a file here, or choose a camera under Source."};
        case RunState::opening: return Banner{"Opening…"};
        case RunState::preparing:
            return Banner{"Preparing…", "The first time with new settings takes longest."};
        case RunState::waiting_for_trigger:
            return Banner{"Waiting for a trigger", "The camera takes a frame when its input fires."};
        case RunState::waiting_for_sender:
            return Banner{"Waiting for a sender",
                          "Frames appear when a script sends them with ringscope.push."};
        case RunState::stalled:
            return Banner{"No frames are arriving", "This image is old. It resumes when the source does.",
                          true};
        case RunState::unplugged:
            return Banner{"Source disconnected",
                          "This image is old. Check the cable or the network; it resumes by itself.", true};
        case RunState::failed: return Banner{"Not running", in_window_words(status.failure), true};
        default: return std::nullopt;
    }
}

std::optional<double> result_pixel_size_um(const StreamStatus& status) {
    if (!status.source || !status.source->pixel_size_um || !status.recipe) return std::nullopt;
    return *status.source->pixel_size_um * status.recipe->bin;
}

QString threshold_area_text(const LiveModel& model) {
    const auto& frame = model.measurements();
    if (!frame || !frame->threshold) return {};
    const double pixels = frame->threshold_pixels;
    const double share = pixels / static_cast<double>(frame->format.size.pixels());
    QString text = QString("%1 pixels (%2%)").arg(frame->threshold_pixels).arg(100 * share, 0, 'f', 1);
    if (const auto um = result_pixel_size_um(model.status())) {
        text += ", " + number_text(pixels * *um * *um * model.status().source->pixel_aspect, 4) + " µm²";
    }
    return frame->merged.empty() ? text : text + " in channel 0";
}

}  // namespace ringscope::ui
