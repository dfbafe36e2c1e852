#include "core/experiment/run_file.h"

#include <algorithm>

#include "core/replay/replay.h"

namespace ringscope {

StreamStatus run_file(const FileRequest& request, StreamSetup setup, const FileProgress& progress) {
    setup.frame_ready = nullptr;
    Stream stream(std::move(setup));
    return run_file(request, stream, progress);
}

StreamStatus run_file(const FileRequest& request, Stream& stream, const FileProgress& progress) {
    if (request.sink) stream.request([&](Processor& processor) { processor.sinks().add(request.sink); });
    stream.start_exports(request.exports);
    if (request.recording) stream.start_recording(*request.recording);
    stream.apply(request.settings);

    bool had_error = false;
    while (!stream.wait_until_over(std::chrono::milliseconds(100))) {
        const std::vector<Notice> notices = stream.take_notices();
        const StreamStatus status = stream.status();
        had_error = had_error || std::ranges::count(notices, Notice::Level::error, &Notice::level) > 0;
        const bool exports_go_on =
            status.state < RunState::running || (status.exporting && status.state != RunState::failed);
        const bool has_output = exports_go_on || request.sink || request.has_closed_loop ||
                                status.recording.state == RecordingStatus::State::recording;
        if (!progress(status, notices) || (had_error && !has_output)) break;
    }
    stream.finish();
    StreamStatus status = stream.status();
    progress(status, stream.take_notices());
    return status;
}

std::string scan_file(const Settings& wanted, const std::optional<Route>& route, const StreamSetup& setup,
                      std::shared_ptr<Sink> sink, const std::function<bool()>& is_cancelled) {
    // Nobody sees the pictures, so they need no passes for contrast, no GL and no trials of strategies.
    Settings settings = with_display(
        wanted, {.range_mode = RangeMode::fixed, .range = {0, 1}, .histogram_range = Range{0, 1}});
    settings.transfer = {settings.transfer.device, Strategy::copy, Strategy::copy, CropCopy::pack};
    if (route) {
        const Strategy output = route->output == Strategy::gl ? Strategy::copy : route->output;
        settings.transfer = {std::to_string(route->device.index), route->upload, output, route->crop_copy};
    }
    FileRequest request;
    request.settings = std::move(settings);
    request.sink = std::move(sink);
    const StreamStatus status = run_file(
        request, setup, [&](const StreamStatus&, const std::vector<Notice>&) { return !is_cancelled(); });
    if (status.state == RunState::ended || status.state == RunState::failed) return status.failure;
    return "Ringscope quit before it had read the whole file.";
}

}  // namespace ringscope
