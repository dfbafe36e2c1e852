#pragma once

#include <bit>
#include <cstdint>

#include "core/frame/format.h"
#include "gpu/device/device.h"
#include "kernels/interface.h"

namespace ringscope::gpu {

/// An image on the device.
struct Plane {  // NOLINT(bugprone-exception-escape): cl::Buffer checks its release even in a move
    cl::Buffer buffer;
    PixelType type = PixelType::float32;

    cl_uint kernel_type() const { return static_cast<cl_uint>(type); }
};

static_assert(static_cast<int>(PixelType::mono8) == kernels::type_mono8 &&
              static_cast<int>(PixelType::mono16) == kernels::type_mono16 &&
              static_cast<int>(PixelType::int16) == kernels::type_int16 &&
              static_cast<int>(PixelType::float32) == kernels::type_float32 &&
              static_cast<int>(PixelType::rgb8) == kernels::type_rgb8);

/// What is left of a frame's operation once everything that depends on earlier frames or on neighbouring
/// pixels is done: result = op(argument, reference), pixel by pixel. It can be rendered any number of times.
struct Operands {  // NOLINT(bugprone-exception-escape): as for Plane
    Plane input;   ///< f: the frame, corrected, binned and averaged.
    Plane argument;
    cl::Buffer reference;  ///< Of the argument's type, if `op` takes one.
    std::uint32_t op = kernels::op_copy;
    bool baseline_pending = false;
};

inline FrameFormat float_format(Size size) {
    return {size, PixelFormat::full(PixelType::float32)};
}

/// A power of two by which `count` floats can be multiplied and then added without overflow.
inline float shrink_for(int count) {
    return 0.5F / static_cast<float>(std::bit_ceil(static_cast<unsigned>(count)));
}

}  // namespace ringscope::gpu
