#pragma once

#include "core/experiment/capture.h"
#include "core/experiment/configured_pipeline.h"
#include "core/pipeline/repeated_frames.h"
#include "core/sinks/sink_set.h"
#include "core/traces/trace_maker.h"

namespace ringscope {

struct ReplayStage;

/// The processing thread, the only one that uses the pipeline. It takes frames from a capture through the
/// pipeline to the sinks, and serves requests between frames. It replaces a pipeline whose device has failed.
class Processor {
public:
    using Request = std::function<void(Processor&)>;

    explicit Processor(SharedState& shared);
    ~Processor() { finish(); }

    // Any thread.
    /// Runs `request` with no frame in flight. The `topic` is Worker's. Returns false if too many wait.
    bool post(Request request, std::string_view topic = {});
    Worker::Job waker() const { return worker_.waker(); }
    std::stop_token stop_token() const { return worker_.stop_token(); }
    /// Serves what was posted, closes the sinks and destroys the pipeline. The capture must be closed first.
    void finish();

    // For requests and sinks, on the processing thread.
    /// If it is another than the present one, the counts start afresh, and `apply` must follow.
    void take_source(const std::shared_ptr<Capture>& capture);
    void apply(const Settings& settings);
    /// Finishes the frames in flight.
    void drain();
    /// Shows the last frame again, under the present settings.
    void redraw();
    void retake_contrast();
    /// Takes a `first:N` baseline anew from the next frame on, and notes that in the metadata.
    void restart_baseline();
    /// Makes the motion template anew from the next frames.
    void restart_template();
    /// The pipeline's history begins anew, and the sinks' next frame is `frame`.
    void note_restart(std::int64_t frame);

    ConfiguredPipeline& pipeline() { return pipeline_; }
    SinkSet& sinks() { return sinks_; }
    Capture* capture() const { return capture_.get(); }
    const SourceInfo& source() const { return *source_; }
    std::int64_t next_frame() const { return next_frame_; }
    bool has_ended() const { return ended_; }
    /// How often note_restart has been called.
    std::uint64_t seeks() const { return seeks_; }

private:
    struct InFlight {
        FrameStamp stamp;
        Drops drops;
    };

    Clock::duration advance();
    bool may_take_frame(Milliseconds delay) const;
    void submit(CapturedFrame captured);
    void finish_oldest();
    void reach_end(const SourceEnd& end);
    Clock::duration rest();
    Clock::duration until_next_frame() const;
    /// With `is_replayed`, the job changes because the source has reached a frame, and not at a request.
    void configure(const Settings& settings, bool history_begins, bool is_replayed = false);
    void publish();

    // processor_events.cpp
    /// Returns false if the frame is not to be processed.
    bool prepare_for(const FrameStamp& stamp);
    void follow_replay(std::int64_t frame);
    /// Returns whether the frame is left out, because it equals the one before.
    bool skip_if_repeated(const SharedFrame& frame);
    void finish_traces(Measurements& frame);
    void keep_baseline(const Measurements& frame);
    void note_baseline_restart();

    // processor_template.cpp
    /// For a pipeline whose history has just begun anew.
    void carry_template_over(const Provenance& before, bool history_begins);
    void keep_template(const Measurements& frame);
    void replay_template(const ReplayStage& stage, std::int64_t frame);

    // processor_failures.cpp
    void survive(const std::function<void()>& work);
    void recover(const std::string& device_error);
    void give_up(const std::string& cause);
    void lose_pipeline();

    SharedState& shared_;
    Worker worker_{"processing"};
    ConfiguredPipeline pipeline_{shared_, worker_.stop_token()};
    SinkSet sinks_{shared_.notices, shared_.setup.frame_ready, worker_.waker()};
    std::shared_ptr<Capture> capture_;
    std::shared_ptr<const SourceInfo> source_;
    std::deque<InFlight> in_flight_;
    Milliseconds frame_cost_{};  ///< The work on the last frame. A new recipe counts as slow until measured.
    FrameStamp last_submitted_;
    Clock::duration frame_interval_{};
    std::int64_t next_frame_ = 0;
    std::uint64_t seeks_ = 0;
    Drops drops_so_far_;
    RepeatedFrames repeats_;
    RepeatedFrames skipped_repeats_;
    std::vector<std::byte> last_pixels_;  ///< Only with `--skip-repeats`, and empty when the history begins.
    TraceMaker traces_;
    bool source_is_new_ = false;
    bool ended_ = false;
    std::string source_failure_;    ///< Until it has been reported.
    bool history_is_new_ = false;   ///< The recorder is told with the next frame.
    bool contrast_is_due_ = false;  ///< The range is to be taken anew once the history has been read.
    int recent_rebuilds_ = 0;
    std::int64_t frames_since_rebuild_ = 0;
};

}  // namespace ringscope
