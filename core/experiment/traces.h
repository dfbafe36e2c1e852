#pragma once

#include "core/experiment/stream.h"

namespace ringscope {

/// Runs a whole file for its ROI means alone, on `route` if that is known, and waits for it. `note` gets each
/// change, `take` each frame and `note_repeat` each that is skipped, on another thread. Returns why the file
/// was not read to its end, if it was not.
std::string trace_file(const Settings& wanted, const std::optional<Route>& route, const StreamSetup& setup,
                       std::function<void(const Change&)> note, std::function<void(const Measurements&)> take,
                       const std::function<bool()>& is_cancelled, std::function<void()> note_repeat = {});

/// The traces of a stream's present source, processing and ROIs, ready to plot. Live, they are the frames as
/// they come. A file is run in the background, so that its whole trace shows as soon as an ROI is drawn,
/// wherever the playback is. One thread at a time.
class Traces {
public:
    explicit Traces(Stream& stream) : stream_(stream) {}

    /// With no ROI, the whole frame is measured only while somebody looks at its trace.
    void set_watched(bool watched);
    /// Call a few times a second. Returns whether history() or the events have changed.
    bool update();
    /// One for each trace: the history's first columns. Live, those of deleted ROIs follow, for Undo.
    const std::vector<Roi>& rois() const { return rois_; }
    TraceHistory& history() { return history_; }
    /// A stretch of a file's history, with every frame if they fit. Nothing if history() is about as fine.
    std::optional<TraceHistory> detail(Range x) const;
    /// The peaks of a trace's events. Live, they are found in the history, and only if it has every frame.
    std::vector<Vertex> events(std::size_t trace) const;

    /// The file's length, if the source is one.
    std::optional<std::int64_t> file_frames() const { return file_frames_; }
    bool reading_file() const { return scan_ != nullptr || scan_due_; }
    /// Why the file could not be read to its end.
    const std::string& failure() const { return failure_; }

private:
    struct Scan;
    void restart();
    void follow_live_rois();
    void start_scan(const std::optional<Route>& route);
    bool collect_scan();

    Stream& stream_;
    Settings subject_;
    std::uint64_t generation_ = 0;
    bool watched_ = false;
    std::optional<std::int64_t> file_frames_;
    std::vector<Roi> rois_;
    TraceHistory history_;
    std::vector<Roi> live_columns_;
    // A file's, for its all_trace_rois. A replay has only some of them at a time.
    TraceHistory scanned_;
    std::shared_ptr<const TraceSet> finished_;
    RoiOrder scanned_order_;      ///< Where those two have each of `rois_`.
    std::shared_ptr<Scan> scan_;  ///< One at a time, since each has a ring of its own on the device.
    bool scan_due_ = false;
    std::string failure_;
    Worker worker_{"traces"};
};

}  // namespace ringscope
