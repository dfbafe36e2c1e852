#include "gpu/present/frame_kernel.h"

#include <string>

namespace ringscope::gpu {
namespace {

std::size_t tiles_in(const FrameFormat& format, LoopShape shape) {
    const std::size_t lanes = bytes_per_pixel(format.pixel.type) % 2 == 0 ? 8 : 16;
    const std::size_t tile_pixels = shape == LoopShape::cpu ? std::size_t{kernels::cpu_tile_pixels} : lanes;
    return (format.size.pixels() + tile_pixels - 1) / tile_pixels;
}

}  // namespace

FrameKernel::FrameKernel(Device& device, const FrameFormat& format, unsigned steps)
    : device_(&device),
      kernel_(&device.kernel("frame", "-DTYPE=" + std::to_string(bytes_per_pixel(format.pixel.type)) +
                                          " -DSTEPS=" + std::to_string(steps))),
      pixels_(format.size.pixels()),
      groups_(device.few_groups_for(*kernel_, tiles_in(format, device.shape()))) {}

void FrameKernel::launch(const FrameBuffers& buffers, kernels::FrameParams params, EventLog& log) {
    params.pixels = pixels_;
    device_->launch(*kernel_, groups_, log, buffers.input, buffers.reference, buffers.previous,
                    buffers.colours, buffers.values, buffers.image, buffers.counts, params);
}

DevicePalette::DevicePalette(const Device& device, PixelType type)
    : device_(device), type_(type), buffer_(device.allocate(sizeof(Palette))) {}

void DevicePalette::set_colours(const ColourMap& colours, double gamma) {
    colours_ = with_gamma(colours, gamma);
    by_mean_ = colours != grey_map();
    limits_.reset();
}

const cl::Buffer& DevicePalette::upload_if_changed(const Limits& limits) {
    if (limits == limits_) return buffer_;
    limits_ = limits;
    const Palette palette = palette_for(type_, limits, colours_, by_mean_);
    if (palette != uploaded_) {
        // On the kernels' own queue, so that the frames in flight keep their colours.
        device_.compute_queue().enqueueWriteBuffer(buffer_, CL_TRUE, 0, sizeof palette, palette.data());
        uploaded_ = palette;
    }
    return buffer_;
}

}  // namespace ringscope::gpu
