#pragma once

#include <algorithm>
#include <deque>
#include <mutex>
#include <variant>

#include "core/experiment/status.h"
#include "core/frame/shared_frame.h"
#include "core/recording/recorder.h"
#include "core/threads/worker.h"

namespace ringscope {

struct CapturedFrame {
    SharedFrame frame;
    std::shared_ptr<const SourceInfo> source;  ///< As it was for this frame.
    Drops drops;                               ///< By the source and by processing, up to this frame.
};

struct SourceEnd {
    std::string failure;  ///< Empty at the source's proper end.
};

/// What the capture thread has learnt about its source.
struct SourceStatus {
    std::shared_ptr<const SourceInfo> info;
    std::optional<CameraState> camera;
    std::optional<FrameStamp> newest;
    NoFrame::Reason silence = NoFrame::Reason::not_yet;
    std::optional<Clock::time_point> last_heard;  ///< When a read last returned, while a live source runs.
    Drops drops;
    bool failed = false;
};

/// The bounded queue from one source's capture thread to the processing thread. Any thread.
class FrameQueue {
public:
    using Item = std::variant<CapturedFrame, SourceEnd>;

    /// Once a live frame has waited this long, processing skips to the newest one.
    static constexpr Milliseconds longest_wait{250};

    /// `bridged` is the longest pause of processing that a live source rides out. A full queue is latency.
    FrameQueue(Seconds bridged, Recorder& recorder, Worker::Job wake_capture, Worker::Job wake_processing)
        : bridged_(bridged),
          recorder_(recorder),
          wake_capture_(std::move(wake_capture)),
          wake_processing_(std::move(wake_processing)) {}

    /// Counts a frame that processing will never see, and has the recording list it.
    void count_drop(std::int64_t frame) {
        const std::scoped_lock lock(mutex_);
        note_drop(frame);
    }

    /// Calls `use` with the source's status, under the lock.
    template <typename Use>
    auto with_status(const Use& use) {
        const std::scoped_lock lock(mutex_);
        return use(status_);
    }
    SourceStatus status() {
        return with_status([](const SourceStatus& now) { return now; });
    }

    // The capture thread.
    /// A live source's oldest frame gives way if the queue is full.
    void push(SharedFrame frame) {
        {
            const std::scoped_lock lock(mutex_);
            if (discards_ > 0) return;
            if (status_.info->drops_frames()) drop_oldest(depth() - 1);
            items_.emplace_back(CapturedFrame{std::move(frame), status_.info, status_.drops});
        }
        wake_processing_();
    }
    void keep_newest(std::size_t frames) {
        const std::scoped_lock lock(mutex_);
        drop_oldest(frames);
    }
    void push(SourceEnd end) {
        const std::scoped_lock lock(mutex_);
        if (discards_ > 0) return;
        status_.failed = !end.failure.empty();
        items_.emplace_back(std::move(end));
        wake_processing_();
    }
    bool is_full() const {
        const std::scoped_lock lock(mutex_);
        return items_.size() >= depth();
    }
    bool is_supplied() const {
        const std::scoped_lock lock(mutex_);
        return slot_format_.has_value();
    }
    /// The pipeline's slots, if they are for this format.
    std::shared_ptr<SlotPool> slots_for(const FrameFormat& format) const {
        const std::scoped_lock lock(mutex_);
        return slot_format_ == format ? slots_ : nullptr;
    }
    void stop_discarding() {
        const std::scoped_lock lock(mutex_);
        --discards_;
    }

    // The processing thread.
    /// `delay` is how long the frame will wait behind those in flight.
    std::optional<Item> take(Milliseconds delay) {
        const std::scoped_lock lock(mutex_);
        if (items_.empty()) return std::nullopt;
        if (const auto* oldest = std::get_if<CapturedFrame>(&items_.front());
            oldest && status_.info->drops_frames()) {
            const bool is_old = Clock::now() - oldest->frame.stamp.arrival + delay >= longest_wait;
            const std::size_t newest = std::holds_alternative<SourceEnd>(items_.back()) ? 2 : 1;
            is_behind_ = (is_behind_ || is_old) && items_.size() > newest;
            if (is_behind_) drop_oldest(newest);
        }
        std::optional<Item> item = std::move(items_.front());
        items_.pop_front();
        if (auto* captured = std::get_if<CapturedFrame>(&*item))
            captured->drops.processing = status_.drops.processing;
        if (!status_.info->drops_frames()) wake_capture_();
        return item;
    }
    /// Lets reading begin. Without `slots`, frames go into scratch memory.
    void supply(std::shared_ptr<SlotPool> slots, const FrameFormat& format) {
        const std::scoped_lock lock(mutex_);
        slots_.swap(slots);
        slot_format_ = format;
        wake_capture_();
    }
    /// Slots that may be with the source or queued.
    int capture_slots() const {
        const std::scoped_lock lock(mutex_);
        return static_cast<int>(depth()) + 1 + status_.info->slots_held;
    }
    /// Drops what is queued, and what is pushed until a matching stop_discarding.
    void start_discarding() {
        const std::scoped_lock lock(mutex_);
        ++discards_;
        items_.clear();
        status_.failed = false;
    }

private:
    void note_drop(std::int64_t frame) {
        ++status_.drops.processing;
        recorder_.note_processing_drop(frame);
    }
    void drop_oldest(std::size_t keep) {
        for (; items_.size() > keep; items_.pop_front())
            note_drop(std::get<CapturedFrame>(items_.front()).frame.stamp.number);
    }
    // It stays the same for one format, although the frame rate may change, since the slots were made for it.
    std::size_t depth() const {
        const SourceInfo& source = *status_.info;
        if (!depth_ || depth_->first != source.format) {
            const double most = std::clamp(256e6 / static_cast<double>(source.format.bytes()), 2.0, 64.0);
            const double wanted = source.drops_frames() ? source.fps.value_or(30) * bridged_.count() : 0;
            depth_.emplace(source.format, static_cast<std::size_t>(std::clamp(wanted, 2.0, most)));
        }
        return depth_->second;
    }

    const Seconds bridged_;
    Recorder& recorder_;
    const Worker::Job wake_capture_;
    const Worker::Job wake_processing_;
    mutable std::mutex mutex_;
    SourceStatus status_;
    std::deque<Item> items_;
    bool is_behind_ = false;  ///< It skips to the newest frame until that is the only one.
    int discards_ = 0;
    std::shared_ptr<SlotPool> slots_;
    std::optional<FrameFormat> slot_format_;
    mutable std::optional<std::pair<FrameFormat, std::size_t>> depth_;
};

}  // namespace ringscope
