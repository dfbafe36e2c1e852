#include "core/experiment/stream_maps.h"

#include <algorithm>

#include "core/experiment/run_file.h"
#include "core/replay/replay.h"
#include "core/settings/motion_settings.h"
#include "core/settings/same_traces.h"

namespace ringscope {
namespace {

/// The frames on screen lie on the template that their recording saved, and so must the maps.
Settings with_recorded_template(Settings settings, const Replay* replay) {
    if (replay == nullptr) return settings;
    const auto stage = std::ranges::find_if(replay->stages, [&](const ReplayStage& each) {
        return each.saved_template && have_same_template(each.saved_template->process, settings.process);
    });
    if (stage == replay->stages.end()) return settings;
    auto only = std::make_shared<Replay>();
    ReplayStage& whole = only->stages.emplace_back();
    whole.process = settings.process;
    whole.display = settings.display;
    whole.rois = std::make_shared<const std::vector<Roi>>(settings.rois);
    whole.traces = settings.traces;
    whole.saved_template = stage->saved_template;
    settings.replay = std::move(only);
    return settings;
}

}  // namespace

void StreamMaps::update(std::optional<ProjectionKind> kind, bool with_stretches) {
    if (!kind && !sink_) return;
    const StreamStatus status = stream_.status();
    Settings settings = stream_.settings();
    // A recording's changes would cut the maps short, so all of it is taken as the frame on screen is.
    settings.replay.reset();
    const MapWishes wanted{kind.has_value(), kind == ProjectionKind::correlation, with_stretches};
    const bool is_complete_file = is_whole_file_ && !is_reading_file_ && failure_.empty();
    // A file's maps carry the calibration with which they were made.
    const bool is_same = generation_ == status.generation && have_same_results(settings, subject_) &&
                         (!is_whole_file_ || settings.source == subject_.source);
    if (!is_same || !wishes_.covers(wanted) || (!kind && !is_complete_file)) stop();
    subject_ = std::move(settings);
    generation_ = status.generation;
    if (!kind) return;

    if (!sink_) {
        if (status.state <= RunState::preparing || !status.source) return;
        const SourceInfo& source = *status.source;
        // A video may not know its length. Only the demo at `--fps 0` is not live and yet never ends.
        is_whole_file_ = !source.live && source.seekable && (source.frames || subject_.source.fps != 0.0);
        start({true, wanted.correlation, wanted.stretches || is_whole_file_}, status.route);
    }
    sink_->watch(*kind);
    if (scan_.valid() && is_ready(scan_)) {
        failure_ = scan_.get();
        is_reading_file_ = false;
    }
    maps_ = sink_->newest();
    if (maps_ && (!maps_->refusal.empty() || !is_whole_file_)) failure_ = maps_->refusal;
}

void StreamMaps::start(const MapWishes& wishes, const std::optional<Route>& route) {
    wishes_ = wishes;
    sink_ = std::make_shared<MapSink>(wishes);
    is_reading_file_ = is_whole_file_;
    if (!is_whole_file_)
        return stream_.request([sink = sink_](Processor& processor) { processor.sinks().add(sink); });
    const Settings scanned = with_recorded_template(subject_, stream_.settings().replay.get());
    scan_ = worker_.ask([sink = sink_, settings = scanned, route, setup = stream_.setup()] {
        if (sink->is_closed()) return std::string();
        return scan_file(settings, route, setup, sink, [&] { return sink->is_closed(); });
    });
}

void StreamMaps::stop() {
    if (sink_) sink_->close();
    sink_.reset();
    maps_.reset();
    scan_ = {};
    is_reading_file_ = false;
    failure_.clear();
}

}  // namespace ringscope
