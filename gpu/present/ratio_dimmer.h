#pragma once

#include <optional>

#include "gpu/flight.h"
#include "gpu/steps/planes.h"

namespace ringscope::gpu {

/// Dims a ratio's picture by the sum of its two channels, from black at 0 to full colour at the upper limit
/// of that sum's auto contrast. Like `auto`, the limit is taken from the first frame that has one, and held.
class RatioDimmer {
public:
    RatioDimmer(Device& device, Size size, std::size_t picture_bytes);

    std::size_t picture_bytes() const { return picture_bytes_; }
    /// Where the picture is rendered first.
    const cl::Buffer& undimmed() const { return undimmed_; }
    void retake() { brightest_.reset(); }
    /// Queues the kernel that writes `image`. It waits only if the limit must be taken.
    void dim(const cl::Buffer& first, const cl::Buffer& second, const cl::Buffer& image, StageLogs& logs);

private:
    void take_brightest(const cl::Buffer& first, const cl::Buffer& second, EventLog& reads);

    Device& device_;
    Kernel& kernel_;
    FrameFormat format_;
    std::size_t picture_bytes_;
    cl::Buffer undimmed_;
    Readback scratch_;
    std::optional<double> brightest_;
};

}  // namespace ringscope::gpu
