#pragma once

#include <vector>

#include "core/pipeline/job.h"
#include "core/pipeline/result.h"
#include "gpu/device/host_buffer.h"
#include "gpu/steps/planes.h"

namespace ringscope::gpu {

/// ROI means, reduced on the device, and turned into traces by the operation's TraceRule.
class RoiSums {
public:
    RoiSums(Device& device, const std::vector<RoiMask>& masks, const Recipe& recipe);

    /// Whether start() reads the result's values, and not just the planes.
    bool needs_values() const;
    void start(const Planes& planes, const Plane& values, Readback& into, EventLog& launches,
               EventLog& reads);
    std::vector<RoiMeans> decode(const Readback& sums, bool baseline_pending) const;

private:
    Device& device_;
    TraceRule rule_;
    double channels_;
    std::size_t sums_per_piece_;
    std::vector<std::size_t> piece_ends_;  ///< For each ROI.
    std::size_t pieces_ = 0;
    Kernel kernel_;
    cl::Buffer runs_;
    cl::Buffer sums_;
};

}  // namespace ringscope::gpu
