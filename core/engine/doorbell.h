#pragma once

#include <condition_variable>
#include <mutex>

#include "core/base/clock.h"

namespace ringscope {

/// Wakes one thread that serves several queues. A ring is kept until that thread next waits.
class Doorbell {
public:
    void ring() {
        {
            const std::scoped_lock lock(mutex_);
            rung_ = true;
        }
        changed_.notify_one();
    }

    void wait_until(Clock::time_point deadline) {
        std::unique_lock lock(mutex_);
        changed_.wait_until(lock, deadline, [&] { return rung_; });
        rung_ = false;
    }

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    bool rung_ = false;
};

}  // namespace ringscope
