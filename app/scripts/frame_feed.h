#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/bridge/messages.h"
#include "core/frame/shared_frame.h"
#include "core/sinks/sink.h"

namespace ringscope {

/// A frame and its traces, as every reader of its kind gets it.
struct FedFrame {
    SharedSlot pixels;
    FrameFormat format;
    int channels = 1;  ///< Images that lie one below the other in it.
    FrameStamp stamp;
    int source = 0;  ///< Grows with each source, whose frames count from 0 again.
    std::shared_ptr<const std::vector<std::string>> trace_names;
    std::vector<RoiMeans> traces;
};

/// The frames that wait for one script. When too many do, it keeps only the newest. If frames are large and
/// the script has stopped asking, the queue sleeps, and costs processing nothing until it asks again. Any
/// thread.
class ReaderQueue {
public:
    struct Delivery {
        std::shared_ptr<const FedFrame> frame;
        std::int64_t skipped = 0;
    };

    explicit ReaderQueue(const bridge::Subscribe& subscription) : subscription_(subscription) {}

    bool wants(bool raw) const;
    void offer(std::shared_ptr<const FedFrame> frame);
    std::optional<Delivery> wait_for_frame(Clock::duration patience);

private:
    const bridge::Subscribe subscription_;
    mutable std::mutex mutex_;
    std::condition_variable offered_;
    std::deque<std::shared_ptr<const FedFrame>> frames_;
    std::optional<Clock::time_point> behind_since_;  ///< The first overflow since the script last asked.
    bool sleeps_ = false;
    std::optional<std::pair<int, std::int64_t>> expected_;  ///< The source and number of the next frame.
};

/// The sink that gives frames to scripts. It copies a frame once, however many read it, and never waits.
class FrameFeed final : public Sink {
public:
    /// Any thread. The queue gets frames for as long as it lives.
    std::shared_ptr<ReaderQueue> subscribe(const bridge::Subscribe& subscription);

    void note_new_source() override { ++source_; }
    void note_change(const Change& change) override;
    bool wants_traces() const override { return !readers_of(true).empty() || !readers_of(false).empty(); }
    void add_wishes(Extras& extras) const override;
    void take_raw(const ImageView& frame) override;
    void take(FrameResult& result) override;

private:
    /// Memory for copies of one kind of frame.
    class Copies {
    public:
        FedFrame of(const ImageView& image);

    private:
        std::shared_ptr<SlotPool> pool_;
        std::size_t bytes_ = 0;
    };

    std::vector<std::shared_ptr<ReaderQueue>> readers_of(bool raw) const;
    void hand_out(FedFrame frame, const Measurements& measurements, bool raw) const;

    mutable std::mutex mutex_;
    std::vector<std::weak_ptr<ReaderQueue>> readers_;

    // The processing thread's.
    std::deque<FedFrame> raw_in_flight_;  ///< One for each frame, without pixels if nobody wanted them.
    Copies raw_copies_;
    Copies result_copies_;
    std::shared_ptr<const std::vector<std::string>> trace_names_;
    int frames_per_set_ = 1;
    int source_ = 0;
};

}  // namespace ringscope
