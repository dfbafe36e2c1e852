#pragma once

#include <functional>
#include <thread>

#include "core/base/clock.h"

namespace ringscope::test {

/// Waits until `holds`; false if that takes more than two minutes.
inline bool eventually(const std::function<bool()>& holds) {
    const Clock::time_point deadline = Clock::now() + std::chrono::minutes(2);
    while (!holds()) {
        if (Clock::now() > deadline) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return true;
}

}  // namespace ringscope::test
