#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "core/engine/pipeline_keeper.h"
#include "core/engine/playback.h"
#include "core/engine/presenter.h"
#include "core/engine/run_records.h"
#include "core/recording/recorder.h"

namespace ringscope {

/// What the engine's threads share. Each part may be used from any thread.
struct EngineParts {
    StatusBoard& board;
    ViewMailbox& mailbox;
    Recorder& recorder;
    Chores& chores;
    PipelineFactory make_pipeline;
    SourceOpener open;
};

/// A frame's way from the feed to the view and the exports, and what the user can do to it between frames.
/// Processing thread only. Whatever a call throws goes to `recover` or `give_up`.
class Processing {
public:
    Processing(EngineParts parts, std::stop_token stop);

    /// Submits a frame if one is queued and there is room, or else finishes one. False if there was nothing
    /// to do.
    bool advance();
    void recover(const std::string& device_error);
    void give_up(const std::string& cause);
    /// Finishes the frames in flight and the files.
    void close();
    /// The next advance makes a new pipeline.
    bool is_recovering() const { return rebuild_cause_.has_value(); }
    bool is_mid_seek() const { return playback_.is_mid_seek(); }

    // As Engine's calls of the same names.
    void apply(const Settings& settings, const std::shared_ptr<Feed>& feed);
    void refuse(const Settings& settings, const std::string& cause);
    void set_playing(bool playing);
    void set_looping(bool looping) { looping_ = looping; }
    void step(int frames);
    void seek(std::int64_t frame);
    void restart_baseline();
    void retake_contrast();
    void set_probes(std::vector<Point> probes);
    void snapshot(std::function<void(Snapshot)> done);
    void start_exports(const ExportPaths& paths);
    void finish_exports();
    void save_timing_log(const std::filesystem::path& path, bool overwrite);
    void save_traces(const std::filesystem::path& path, bool overwrite);
    void capture_mean(int frames, const std::filesystem::path& path, std::function<void()> saved);
    std::vector<RouteTrial> compare_routes(const TrialProgress& progress);

private:
    struct InFlight {
        std::int64_t number = 0;
        bool hidden = false;
        Drops drops;
    };

    // processing.cpp: the frames.
    void submit(FedFrame fed);
    void finish_oldest();
    void drain();
    void catch_up();
    void reach_end(const FeedEnd& end);
    void collect_timing(bool all);
    void lose_frame(std::int64_t number);
    void lose_pipeline();
    Drops drops_since_last_row(Drops totals);

    // processing_requests.cpp: what happens between them.
    void begin(const std::shared_ptr<Feed>& feed);
    /// False if the pipeline's history went on.
    bool configure(const Settings& settings);
    void rebuild();
    /// Shows a paused view again: a file's frame redrawn, or a live one once `settling_frames` have gone by.
    void refresh_view(int settling_frames = 0);
    void redraw();
    void set_ended(bool ended);
    void show_preparing();
    bool can_play() const { return keeper_.is_ready() && !source_->live; }
    /// The unpaced demo is a file with no end.
    bool is_endless() const { return keeper_.settings().source.fps == 0.0 && !source_->frames; }
    bool is_still() const { return ended_ || (!playing_ && !source_->live); }

    const EngineParts parts_;
    const std::stop_token stop_;
    PipelineKeeper keeper_;
    Presenter presenter_;
    RunRecords records_;
    Playback playback_;

    std::shared_ptr<Feed> feed_;
    std::shared_ptr<const SourceInfo> source_;
    std::deque<InFlight> in_flight_;
    Drops drops_so_far_;
    bool playing_ = true;
    bool looping_ = false;
    bool ended_ = false;
    bool history_is_new_ = false;   ///< The recorder is told with the next frame.
    bool contrast_is_due_ = false;  ///< Once the history has been read again.
    std::optional<std::string> rebuild_cause_;
    int recent_rebuilds_ = 0;
    std::int64_t frames_since_rebuild_ = 0;
    std::string deferred_failure_;  ///< Ends a batch run once its recording is complete.
};

}  // namespace ringscope
