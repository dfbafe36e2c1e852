#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "core/base/clock.h"

namespace ringscope {

/// How long a live source's read waits for a frame before it returns without one.
constexpr std::chrono::milliseconds read_patience{100};

/// Sleeps until `deadline`. False if a stop was requested.
inline bool wait_until(Clock::time_point deadline, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_until(lock, stop, deadline, [] { return false; });
    return !stop.stop_requested();
}

}  // namespace ringscope
