#include "core/experiment/stream.h"

#include "core/base/error.h"
#include "core/sources/bridge/push_location.h"
#include "core/sources/open_source.h"

namespace ringscope {
namespace {

StreamSetup with_default_opener(StreamSetup setup) {
    if (!setup.open) setup.open = open_source;
    return setup;
}

RunState run_state_of(const SharedState::Facts& facts, const SourceStatus& source) {
    // A live source promises to return from a read within about 200 ms.
    constexpr std::chrono::milliseconds longest_read{1500};
    if (facts.last_settled_apply < facts.last_opening_apply) return RunState::opening;
    if (!facts.status.failure.empty()) return RunState::failed;
    if (!facts.frames) return RunState::idle;
    if (facts.ended) return RunState::ended;
    switch (source.silence) {
        case NoFrame::Reason::waiting_for_trigger: return RunState::waiting_for_trigger;
        case NoFrame::Reason::waiting_for_sender: return RunState::waiting_for_sender;
        case NoFrame::Reason::stalled: return RunState::stalled;
        case NoFrame::Reason::unplugged: return RunState::unplugged;
        case NoFrame::Reason::not_yet: break;
    }
    if (source.last_heard && Clock::now() - *source.last_heard > longest_read) return RunState::stalled;
    if (facts.preparing) return RunState::preparing;
    return facts.playing ? RunState::running : RunState::paused;
}

}  // namespace

Stream::Stream(StreamSetup setup)
    : shared_(std::make_shared<SharedState>(with_default_opener(std::move(setup)))),
      player_(std::make_shared<Player>(*shared_, processor_, std::bind_front(&Stream::request, this))) {
    processor_.post([this](Processor& processor) {
        processor.sinks().add(player_);
        processor.sinks().add(timing_);
    });
}

void Stream::finish() {
    control_.finish();
    if (capture_) capture_->close();
    shared_->recorder.stop();
    processor_.finish();
    // Saving a whole file's traces may take long, so it is interrupted after a while.
    saver_.wait_until_idle(std::chrono::seconds(10));
    saver_.finish(std::chrono::seconds(10));
    shared_->recorder.wait_until_finished();
}

void Stream::abandon() {
    shared_->recorder.stop();
    processor_.sinks().close_exports(true);
}

Settings Stream::settings() const {
    return shared_->with([](const SharedState::Facts& facts) { return facts.wanted; });
}

StreamStatus Stream::status() const {
    SourceStatus source;
    StreamStatus status = shared_->with([&](const SharedState::Facts& facts) {
        if (facts.frames) source = facts.frames->status();
        StreamStatus copy = facts.status;
        copy.state = run_state_of(facts, source);
        copy.awaits_first_sender =
            copy.state == RunState::opening && is_push_location(facts.wanted.source.location);
        return copy;
    });
    if (source.info) status.source = *source.info;
    status.camera = std::move(source.camera);
    source.drops.recorder = shared_->recorder.lost();
    status.timing =
        timing_->summary(source.drops, source.newest ? source.newest->arrival : Clock::time_point());
    status.recording = shared_->recorder.status();
    return status;
}

void Stream::request(Processor::Request request, std::string_view topic) {
    report_if_dropped(control_.post(
        [this, topic, run = std::move(request)] { report_if_dropped(processor_.post(run, topic)); }, topic));
}

void Stream::report_if_dropped(bool posted) {
    if (posted || control_.stop_token().stop_requested()) return;
    shared_->notices.add(Notice::Level::error, "That was not done, because too much else is still waiting.");
}

void Stream::save_in_background(std::function<std::string(const std::stop_token&)> save) {
    report_if_dropped(saver_.post([shared = shared_, stop = saver_.stop_token(), run = std::move(save)] {
        try {
            shared->notices.add(Notice::Level::info, run(stop));
        } catch (const std::exception& error) {
            shared->notices.add(Notice::Level::error, error.what());
        }
    }));
}

void Stream::set_probes(std::vector<Point> probes) {
    view().set_probes(std::move(probes));
    processor_.waker()();
}

void Stream::retake_contrast() {
    request([](Processor& processor) {
        processor.retake_contrast();
        processor.sinks().view().refresh();
    });
}

void Stream::snapshot(std::function<void(Snapshot)> done) {
    request([this, taken = std::move(done)](Processor& processor) {
        if (!processor.pipeline().is_ready())
            return shared_->notices.add(Notice::Level::error, "There is no image to save yet.");
        view().request_snapshot(taken);
        processor.redraw();
    });
}

void Stream::start_exports(const ExportRequest& exports) {
    request([this, exports](Processor& processor) {
        player_->rewind();
        processor.sinks().start_exports(exports, processor.next_frame());
        if (processor.has_ended()) processor.sinks().finish_exports();
    });
}

void Stream::finish_exports() {
    request([](Processor& processor) { processor.sinks().finish_exports(); });
}

void Stream::start_recording(const RecordingOptions& options) {
    report_if_dropped(control_.post([this, options] { shared_->recorder.start(options); }));
}

void Stream::stop_recording() {
    shared_->recorder.stop();
    // A start may still be waiting for its source to open.
    report_if_dropped(control_.post([this] { shared_->recorder.stop(); }));
}

bool Stream::add_marker(const std::string& label) {
    const auto marker = shared_->with([&](SharedState::Facts& facts) -> std::optional<Marker> {
        const auto newest = facts.frames ? facts.frames->status().newest : std::nullopt;
        if (!newest) return std::nullopt;
        return facts.status.markers.emplace_back(Marker{newest->number, newest->time, label});
    });
    if (!marker) return false;
    shared_->recorder.add_marker(*marker);
    report_if_dropped(
        processor_.post([marker](Processor& processor) { processor.sinks().note_marker(*marker); }));
    return true;
}

void Stream::set_camera_property(std::string_view name, const PropertyValue& value) {
    use_camera([key = std::string(name), value](CameraControls& camera) { camera.set(key, value); });
}

void Stream::set_camera_mode(const CameraMode& mode) {
    use_camera([mode](CameraControls& camera) { camera.set_mode(mode); });
}

void Stream::use_camera(std::function<void(CameraControls&)> use) {
    const auto task = [run = std::move(use)](Source& source) {
        if (CameraControls* controls = source.controls()) run(*controls);
    };
    report_if_dropped(control_.post([this, task] {
        if (capture_) capture_->post(task);
    }));
}

void Stream::compare_routes(TrialProgress progress, std::function<void(std::vector<RouteTrial>)> done) {
    request([this, report = std::move(progress), finish = std::move(done)](Processor& processor) {
        std::vector<RouteTrial> trials;
        bool cancelled = false;
        const auto go_on = [&](int trials_done, int total) {
            cancelled = cancelled || processor.stop_token().stop_requested() ||
                        (report && !report(trials_done, total));
            return !cancelled;
        };
        try {
            if (processor.pipeline().is_ready()) trials = processor.pipeline()->compare_routes(go_on);
        } catch (const DeviceError&) {
            finish({});
            throw;
        } catch (const std::exception& error) {
            shared_->notices.add(Notice::Level::error, error.what());
        }
        finish(cancelled ? std::vector<RouteTrial>() : std::move(trials));
    });
}

}  // namespace ringscope
