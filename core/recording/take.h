#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "core/recording/frame_selector.h"
#include "core/recording/recording_files.h"

namespace ringscope {

/// From a start to its stop.
struct RecordingSpan {
    RecordingOptions options;
    FrameSelector selector;
    RecordingStatus totals;
    std::int64_t taken_since_trigger = 0;
    std::optional<Clock::time_point> began;  ///< When the first frame after the start came.
};

/// The frames of a span that go into one set of files; a change of format begins another take.
/// It lives until its files are finished, which may be long after it has closed.
struct Take {
    std::shared_ptr<RecordingSpan> span;
    bool is_continuation = false;
    bool is_continued = false;
    bool open = true;
    std::optional<SourceInfo> source;
    std::optional<std::int64_t> last_offered;
    FrameGap gap;  ///< Since the last frame queued.
    RunAccount account;

    // What the recorder's thread has still to write.
    std::deque<QueuedFrame> frames;
    std::vector<SettingsNote> notes;
    std::vector<Marker> markers;

    /// Processing lags, so its news may come after the close. After a change of source, numbers may repeat.
    bool takes_news_of(std::int64_t frame) const { return open || (!is_continued && last_offered >= frame); }
};

}  // namespace ringscope
