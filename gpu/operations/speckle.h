#pragma once

#include <optional>

#include "core/pipeline/job.h"
#include "gpu/operations/sliding_window.h"

namespace ringscope::gpu {

constexpr bool is_speckle(Operation operation) {
    return operation == Operation::speckle || operation == Operation::speckle_time ||
           operation == Operation::flow;
}

/// Speckle contrast, K = sample standard deviation / mean, in a square around each pixel or over its last
/// frames. It gives K squared where that is to be averaged, or turned into flow = 1 / K squared.
class Speckle {
public:
    Speckle(Device& device, const Recipe& recipe);

    const cl::Buffer& run(const cl::Buffer& input, EventLog& log);
    void restart();
    /// What turns the output of run into the result.
    std::uint32_t last_op() const { return last_op_; }

private:
    Device& device_;
    Size size_;
    int window_;
    std::uint32_t last_op_;
    Kernel* spatial_ = nullptr;
    std::optional<SlidingWindow> temporal_;
    cl::Buffer contrast_;
};

}  // namespace ringscope::gpu
