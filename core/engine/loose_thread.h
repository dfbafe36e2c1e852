#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "core/base/clock.h"

namespace ringscope {

/// A thread that is never joined, for work that a driver or a network share may hang. The work must own all
/// that it uses, and must not throw.
class LooseThread {
public:
    explicit LooseThread(std::function<void(const std::stop_token&)> work);
    ~LooseThread() { request_stop(); }
    LooseThread(const LooseThread&) = delete;
    LooseThread& operator=(const LooseThread&) = delete;

    void request_stop() { stop_.request_stop(); }
    /// True once the work has returned and what it owned is destroyed.
    bool wait_until(Clock::time_point deadline) const;

    /// While this holds, the program must end without running static destructors.
    static bool any_running();

private:
    struct End;

    std::stop_source stop_;
    std::shared_ptr<End> end_;
};

}  // namespace ringscope
