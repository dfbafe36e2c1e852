#pragma once

#include <bit>
#include <cstdint>
#include <deque>

#include "core/frame/format.h"
#include "gpu/device/device.h"
#include "gpu/transfer/device_ring.h"
#include "kernels/interface.h"

namespace ringscope::gpu {

class Matcher;

/// The newest raw frames, oldest first.
using RawHistory = std::deque<DeviceFrame>;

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

/// A frame as one step hands it to the next. After the last step the result is fused_op(image, reference),
/// pixel by pixel. That part is left to the kernel that colours and measures the result, which saves a launch
/// and a pass over memory, and lets a paused frame be drawn again without running the steps.
struct Planes {            // NOLINT(bugprone-exception-escape): as for Plane
    Plane image;           ///< What the next step works on.
    Plane input;           ///< f, the image as the operation took it in. The operation's step sets it.
    cl::Buffer reference;  ///< Of the image's type, if `fused_op` takes one.
    std::uint32_t fused_op = kernels::op_copy;
    bool baseline_pending = false;
    // With motion correction.
    cl::Buffer shift;                    ///< A kernels::Match.
    Matcher* matcher = nullptr;          ///< Holds the template, with this frame in it if it is growing.
    std::uint64_t template_version = 0;  ///< Changes with the template.
    bool template_pending = false;
    cl::Buffer reference_shift;  ///< As `shift`, for a reference that is moved onto the template.
    // With several channels.
    std::uint32_t raw_offset_bytes =
        0;                    ///< Where a raw `image` begins in its buffer. Only `correct` takes one.
    cl::Buffer second_image;  ///< For a ratio or a regression, the second channel's floats.
    cl::Buffer second_reference;
};

inline FrameFormat float_format(Size size) {
    return {size, PixelFormat::full(PixelType::float32)};
}

/// A power of two by which `count` floats can be multiplied and then added without overflow.
inline float shrink_for(int count) {
    return 0.5F / static_cast<float>(std::bit_ceil(static_cast<unsigned>(count)));
}

}  // namespace ringscope::gpu
