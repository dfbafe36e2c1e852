#pragma once

#include "gpu/steps/step.h"

namespace ringscope::gpu {

/// Moves an image of floats back by a shift: result(x) = image(x + shift), by Catmull-Rom interpolation. The
/// result is NaN where the image has no data.
class Warp {
public:
    /// With `whole_pixels` the shift is rounded, so that no pixel is mixed with its neighbours.
    Warp(Device& device, Size size, bool whole_pixels = false);
    static void add_memory(Size size, DeviceMemory& memory) { memory.add(buffer_bytes(float_format(size))); }

    /// The shift is `extra` plus that in `shift`, which is from shift_buffer or null. The result is valid
    /// until the next call.
    const cl::Buffer& run(const cl::Buffer& image, const cl::Buffer& shift, EventLog& log,
                          cl_float2 extra = {});

private:
    Device& device_;
    Kernel& kernel_;
    Size size_;
    bool whole_pixels_;
    cl::Buffer result_;
};

}  // namespace ringscope::gpu
