#include "app/scripts/frame_feed.h"

#include <algorithm>

#include "core/traces/trace_rois.h"

namespace ringscope {
namespace {

/// A smaller frame is copied in so little time that even an idle reader gets the newest.
constexpr std::size_t costly_frame_bytes = std::size_t{1} << 20;

std::size_t reader_queue_depth(std::size_t frame_bytes) {
    return std::clamp<std::size_t>((std::size_t{64} << 20) / frame_bytes, 2, 32);
}

}  // namespace

bool ReaderQueue::wants(bool raw) const {
    const std::scoped_lock lock(mutex_);
    return !sleeps_ && subscription_.raw == raw;
}

void ReaderQueue::offer(std::shared_ptr<const FedFrame> frame) {
    const std::scoped_lock lock(mutex_);
    if (!expected_) expected_.emplace(frame->source, frame->stamp.number);
    if (frames_.size() >= (subscription_.only_newest ? 1 : reader_queue_depth(frame->format.bytes()))) {
        frames_.clear();
        if (!behind_since_) behind_since_ = Clock::now();
        sleeps_ = frame->format.bytes() >= costly_frame_bytes &&
                  Clock::now() - *behind_since_ > std::chrono::seconds(1);
    }
    frames_.push_back(std::move(frame));
    offered_.notify_one();
}

std::optional<ReaderQueue::Delivery> ReaderQueue::wait_for_frame(Clock::duration patience) {
    std::unique_lock lock(mutex_);
    behind_since_.reset();
    if (std::exchange(sleeps_, false)) {
        // The frame that it kept is old, and is given only if the source has no newer one.
        const std::shared_ptr<const FedFrame> old = frames_.back();
        offered_.wait_for(lock, std::chrono::milliseconds(250), [&] { return frames_.back() != old; });
        frames_.erase(frames_.begin(), frames_.end() - 1);
    }
    if (!offered_.wait_for(lock, patience, [this] { return !frames_.empty(); })) return std::nullopt;
    Delivery delivery{std::move(frames_.front())};
    frames_.pop_front();
    const FedFrame& frame = *delivery.frame;
    const std::int64_t expected = frame.source == expected_->first ? expected_->second : 0;
    delivery.skipped = std::max<std::int64_t>(0, frame.stamp.number - expected);
    expected_.emplace(frame.source, frame.stamp.number + 1);
    return delivery;
}

FedFrame FrameFeed::Copies::of(const ImageView& image) {
    std::optional<FrameLease> slot = image.bytes.size() == bytes_ ? pool_->try_take() : std::nullopt;
    if (!slot) {
        bytes_ = image.bytes.size();
        pool_ = SlotPool::in_host_memory(reader_queue_depth(bytes_) + Pipeline::max_in_flight + 2, bytes_);
        slot = pool_->try_take();
    }
    std::ranges::copy(image.bytes, slot->bytes().begin());
    return {std::move(*slot), image.format};
}

std::shared_ptr<ReaderQueue> FrameFeed::subscribe(const bridge::Subscribe& subscription) {
    auto queue = std::make_shared<ReaderQueue>(subscription);
    const std::scoped_lock lock(mutex_);
    std::erase_if(readers_, [](const std::weak_ptr<ReaderQueue>& reader) { return reader.expired(); });
    readers_.push_back(queue);
    return queue;
}

std::vector<std::shared_ptr<ReaderQueue>> FrameFeed::readers_of(bool raw) const {
    std::vector<std::shared_ptr<ReaderQueue>> awake;
    const std::scoped_lock lock(mutex_);
    for (const std::weak_ptr<ReaderQueue>& reader : readers_) {
        if (auto queue = reader.lock(); queue && queue->wants(raw)) awake.push_back(std::move(queue));
    }
    return awake;
}

void FrameFeed::note_change(const Change& change) {
    // Nothing is in flight at a change, so these were lost with a device that failed.
    raw_in_flight_.clear();
    frames_per_set_ = change.provenance.source.frames_per_set;
    std::vector<std::string> names;
    for (Roi& roi : trace_rois(change.provenance.settings)) names.push_back(std::move(roi.name));
    trace_names_ = std::make_shared<const std::vector<std::string>>(std::move(names));
}

void FrameFeed::add_wishes(Extras& extras) const {
    if (!readers_of(false).empty()) extras.values = true;
}

void FrameFeed::take_raw(const ImageView& frame) {
    raw_in_flight_.push_back(readers_of(true).empty() ? FedFrame{} : raw_copies_.of(frame));
}

void FrameFeed::take(FrameResult& result) {
    if (!raw_in_flight_.empty()) {
        if (raw_in_flight_.front().pixels)
            hand_out(std::move(raw_in_flight_.front()), result.measurements, true);
        raw_in_flight_.pop_front();
    }
    if (result.values && !readers_of(false).empty())
        hand_out(result_copies_.of(*result.values), result.measurements, false);
}

void FrameFeed::hand_out(FedFrame frame, const Measurements& measurements, bool raw) const {
    frame.channels = raw ? frames_per_set_ : std::max(1, static_cast<int>(measurements.merged.size()));
    frame.stamp = measurements.stamp;
    frame.source = source_;
    frame.trace_names = trace_names_;
    frame.traces = measurements.rois;
    const auto shared = std::make_shared<const FedFrame>(std::move(frame));
    for (const auto& reader : readers_of(raw)) reader->offer(shared);
}

}  // namespace ringscope
