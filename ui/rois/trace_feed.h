#pragma once

#include <memory>
#include <optional>

#include "ui/live_model.h"
#include "ui/rois/trace_history.h"

namespace ringscope::ui {

/// Keeps the traces that belong to the present source, processing and ROIs.
/// Live, they are the frames as they come. A file is run from start to end in the background, so that its
/// whole trace shows as soon as an ROI is drawn, wherever the playback is.
class TraceFeed {
public:
    explicit TraceFeed(LiveModel& model);
    ~TraceFeed();
    TraceFeed(const TraceFeed&) = delete;
    TraceFeed& operator=(const TraceFeed&) = delete;

    /// Call on each refresh. Returns whether history() has changed.
    bool update();
    TraceHistory& history() { return history_; }
    /// The file's length, if it is one.
    std::optional<std::int64_t> file_frames() const;
    bool reading_file() const { return scan_ != nullptr || scan_due_; }
    /// Why the file could not be read to its end.
    const std::string& failure() const { return failure_; }

private:
    struct Scan;

    void start_scan();
    bool collect_scan();

    LiveModel& model_;
    Settings subject_;  ///< Without what has no bearing on the values.
    std::uint64_t generation_ = 0;
    TraceHistory history_;
    std::shared_ptr<Scan> scan_;  ///< One at a time: each has a ring of its own on the device.
    bool scan_due_ = false;
    std::string failure_;
};

}  // namespace ringscope::ui
