#pragma once

#include "core/pipeline/job.h"
#include "gpu/operations/operands.h"

namespace ringscope::gpu {

/// Cropped raw frames to floats: (raw - dark) * mean(flat - dark) / (flat - dark), then the mean of each
/// bin x bin block. The dark and the gain go up once.
class Correction {
public:
    Correction(Device& device, const Recipe& recipe);

    void run(const Plane& raw, const cl::Buffer& result, EventLog& log);

private:
    Device& device_;
    Kernel& kernel_;
    cl_uint raw_width_;
    cl_uint bin_;
    cl_uint pixels_;
    float offset_;
    cl::Buffer dark_;
    cl::Buffer gain_;
};

/// An image of the source's size, cropped as the recipe says, on the device.
Plane upload_cropped(const Device& device, const Recipe& recipe, const Image& image);

}  // namespace ringscope::gpu
