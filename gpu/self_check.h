#pragma once

#include <string>
#include <vector>

namespace ringscope::gpu {

struct CheckResult {
    std::string device;
    std::string check;
    std::string failure;  ///< Empty if the answer was right.
};

/// Runs every kernel and every host strategy on every device against answers worked out by hand. The first
/// run compiles all kernels, which may take a minute. Any thread. Throws Error if there is no driver.
std::vector<CheckResult> run_self_check();

}  // namespace ringscope::gpu
