#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/recording/frame_store.h"
#include "core/recording/segment.h"

namespace ringscope {

/// Everything that lies between the capture thread and the disk: memory, pre-trigger buffer, queued frames
/// and their account. It touches no file. The first group of calls is documented in Recorder.
class RecordingQueue {
public:
    RecordingQueue(std::size_t memory_bytes, int max_shared)
        : memory_bytes_(memory_bytes), max_shared_(max_shared) {}

    void set_source(const SourceInfo& source);
    std::optional<FrameLease> take_slot();
    std::optional<SharedFrame> deliver(SharedFrame frame, const std::stop_token& stop);
    void start(const RecordingOptions& options);
    void stop();
    void wait_until_finished();
    void set_pre_trigger(Seconds span);
    RecordingStatus status() const;
    std::int64_t lost() const;
    void add_marker(const Marker& marker);
    void await_markers_after(std::optional<std::int64_t> frame);
    void note_settings(std::int64_t frame, const Provenance& provenance);
    void note_history_restart(std::int64_t frame);
    void note_processing_drop(std::int64_t frame);

    // Only the recorder's thread calls these. They act on the oldest segment.

    struct SegmentPlan {
        RecordingOptions options;
        bool is_continuation = false;
        std::vector<std::filesystem::path> inputs;
    };
    struct Batch {
        std::vector<QueuedFrame> frames;
        std::vector<SettingsNote> notes;
        std::vector<Marker> markers;
        std::optional<SourceInfo> source;
        bool is_last = false;
    };
    struct Outcome {
        RunAccount account;
        bool is_continued = false;
    };

    /// Empty once `stop` is requested and no segment is left.
    std::optional<SegmentPlan> wait_for_segment(const std::stop_token& stop);
    /// Returns an empty batch if no frame comes within a tenth of a second.
    Batch wait_for_batch();
    /// Frees the batch's room. Those of its frames that `recorded_so_far` does not cover are lost.
    void account_for_batch(Batch batch, std::int64_t recorded_so_far);
    void note_disk(const std::filesystem::path& path, std::optional<std::uintmax_t> free_bytes);
    /// Ends the recording, and counts what is queued as lost.
    void fail(const std::string& failure);
    Outcome outcome() const;
    void retire_segment();

private:
    // Call these with the mutex locked.
    Segment* open_segment() const;
    bool is_buffering() const;
    FrameStore* store_if_armed();
    void close(Segment& segment);
    void begin_segment(std::shared_ptr<RecordingSpan> span, bool is_continuation);
    void offer(Segment& segment, SharedSlot slot, const FrameStamp& stamp, bool before_trigger);
    void count_lost(Segment& segment, std::int64_t frames);
    void keep_for_trigger(SharedSlot slot, const FrameStamp& stamp);
    void forget_old_notes();

    const std::size_t memory_bytes_;
    const int max_shared_;
    mutable std::mutex mutex_;
    std::condition_variable_any work_;
    std::condition_variable_any progress_;

    std::optional<SourceInfo> source_;
    std::unique_ptr<FrameStore> store_;
    std::deque<std::unique_ptr<Segment>> segments_;
    std::shared_ptr<RecordingSpan> last_span_;
    /// Frames in all segments, including those that are being written.
    std::size_t queued_ = 0;
    std::int64_t lost_ = 0;

    Seconds pre_trigger_{};
    std::deque<QueuedFrame> buffer_;
    bool buffer_full_ = false;
    std::string store_failure_;

    // What a segment that starts now, or with the buffer's first frame, must know.
    std::deque<SettingsNote> notes_;
    std::deque<Marker> markers_;
    std::optional<std::int64_t> marked_up_to_;
    std::optional<std::int64_t> history_start_;
    FrameRanges processing_drops_;
};

}  // namespace ringscope
