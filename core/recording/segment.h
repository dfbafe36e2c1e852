#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "core/recording/frame_selector.h"
#include "core/recording/recording_files.h"

namespace ringscope {

/// One recording, from a start to its stop.
struct RecordingSpan {
    RecordingOptions options;
    FrameSelector selector;
    RecordingStatus totals;
    std::int64_t taken_since_trigger = 0;
    std::optional<Clock::time_point> began;  ///< When the first frame after the start came.
};

/// The frames of a span that go into one set of files; a change of format begins another segment.
/// It lives until its files are finished, which may be long after it has closed.
struct Segment {
    std::shared_ptr<RecordingSpan> span;
    bool is_continuation = false;
    bool is_continued = false;
    bool open = true;
    std::optional<SourceInfo> source;
    std::optional<std::int64_t> last_offered;
    std::int64_t last_sequence = 0;  ///< Of that frame. It differs for the member of a set.
    /// What was lost since the last frame that was queued.
    FrameGap gap;
    RunAccount account;

    // What the recorder's thread has still to write.
    std::deque<QueuedFrame> frames;
    std::vector<SettingsNote> notes;
    std::vector<Marker> markers;

    std::optional<std::int64_t> marked_up_to;  ///< As in Recorder::await_markers_after.
    Clock::time_point closed_at;

    /// Whether it has closed, and processing may yet mark its last frames.
    bool awaits_markers() const {
        return !open && marked_up_to && marked_up_to < last_offered && account.failure.empty() &&
               Clock::now() - closed_at < std::chrono::seconds(10);
    }
    bool is_complete() const { return !open && !awaits_markers(); }

    /// Whether a note from processing about `frame` belongs here. Processing lags, so a note may come after
    /// the segment has closed. One that was continued refuses late notes, because a new source may repeat its
    /// numbers.
    bool covers(std::int64_t frame) const { return open || (!is_continued && last_offered >= frame); }
};

}  // namespace ringscope
