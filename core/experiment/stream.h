#pragma once

#include "core/experiment/player.h"
#include "core/sinks/timing_sink.h"

namespace ringscope {

/// One source on its way through a pipeline to its sinks, with its recorder.
///
/// Every call may come from any thread and returns at once, unless it says that it waits. The work is done
/// in the order of the calls, between frames, and behind any source that is being opened. A failure arrives
/// as a Notice.
class Stream {
public:
    explicit Stream(StreamSetup setup);
    ~Stream() { finish(); }

    /// The first call, and any with other source settings, opens the source and plays it. The old source runs
    /// until the new one has opened. Of several quick calls, only the newest is applied.
    void apply(const Settings& settings);
    /// The newest that were applied or, if those were refused, the ones in force.
    Settings settings() const;
    StreamStatus status() const;
    std::vector<Notice> take_notices() { return shared_->notices.take(); }
    /// Waits until the source has ended or nothing runs any more. Returns false if `limit` passed first.
    bool wait_until_over(Clock::duration limit) const { return shared_->wait_until_over(limit); }
    /// Stops the source, and waits for the recording and the exports. Status and notices stay readable.
    void finish();
    /// For a program that must end though `finish` has not returned, or was never called: stops the
    /// recording, and ends the exports with what they have, without the help of any other thread. Waits up to
    /// 4 s.
    void abandon();

    Player& player() { return *player_; }
    View& view() { return processor_.sinks().view(); }
    void set_probes(std::vector<Point> probes);
    void retake_contrast();
    void snapshot(std::function<void(Snapshot)> done);
    /// The rows since the last call. None is from other processing than the present, and their means are
    /// in the order of the present ROIs.
    std::vector<TraceRow> take_traces() { return processor_.sinks().traces().take_rows(settings()); }
    /// While this is on and there is no ROI, the rows have the mean of the whole frame.
    void watch_traces(bool watched) { processor_.sinks().traces().set_watched(watched); }

    /// They cover every frame if this comes before the first apply, or on a file, which goes back to its
    /// start. They finish at the source's end.
    void start_exports(const ExportRequest& exports);
    void finish_exports();

    /// Before the first apply, it covers every frame.
    void start_recording(const RecordingOptions& options);
    void stop_recording();
    /// Keeps the last `span` of frames, with which a recording then begins. Zero turns it off.
    void set_pre_trigger(Seconds span) { shared_->recorder.set_pre_trigger(span); }
    /// Marks the newest frame. Returns false if there is none.
    bool add_marker(const std::string& label);

    // What the camera accepted appears in the status.
    void set_camera_property(std::string_view name, const PropertyValue& value);
    void set_camera_mode(const CameraMode& mode);

    /// Processing rests meanwhile, and recording goes on. `done` gets nothing if `progress` cancelled.
    void compare_routes(TrialProgress progress, std::function<void(std::vector<RouteTrial>)> done);

    // For what is built on a stream, such as saving.h.
    void request(Processor::Request request, std::string_view topic = {});
    /// Runs `save` on a thread of its own. What it returns or throws becomes a notice.
    void save_in_background(std::function<std::string(const std::stop_token&)> save);
    const std::shared_ptr<SharedState>& shared() const { return shared_; }
    const StreamSetup& setup() const { return shared_->setup; }
    /// Processing thread only.
    const std::shared_ptr<TimingLog>& timing_log() const { return timing_->log(); }

private:
    // stream_sources.cpp, on the control thread.
    void pass_on(const Settings& settings, std::uint64_t number);
    void switch_source(const Settings& settings, std::uint64_t number);
    bool open(const Settings& settings, std::uint64_t number);

    void use_camera(std::function<void(CameraControls&)> use);
    void report_if_dropped(bool posted);

    const std::shared_ptr<SharedState> shared_;
    Processor processor_{*shared_};
    const std::shared_ptr<Player> player_;
    const std::shared_ptr<TimingSink> timing_ = std::make_shared<TimingSink>(!shared_->is_batch());
    std::shared_ptr<Capture> capture_;  ///< The control thread's, like the next two.
    Settings running_;
    bool has_had_source_ = false;
    Worker saver_{"save"};
    Worker control_{"control"};
};

}  // namespace ringscope
