#pragma once

#include <chrono>

namespace ringscope {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;
using Seconds = std::chrono::duration<double>;

}  // namespace ringscope
