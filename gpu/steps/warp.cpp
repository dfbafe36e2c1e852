#include "gpu/steps/warp.h"

namespace ringscope::gpu {
namespace {

/// Undoes Planes::shift and makes a channel's alignment, in one interpolation. Interpolation would smooth
/// speckle by an amount that changes with the shift.
class WarpStep final : public Step {
public:
    WarpStep(Device& device, const StepSetup& setup)
        : warp_(device, setup.unbinned_size(), info_of(setup.recipe.operation).needs_speckle) {
        if (setup.recipe.alignment.empty()) return;
        const ChannelShift& move = setup.recipe.alignment.front();
        to_undo_ = {{static_cast<float>(-move.dx), static_cast<float>(-move.dy)}};
    }

    static void add_memory(const StepSetup& setup, DeviceMemory& memory) {
        Warp::add_memory(setup.unbinned_size(), memory);
    }

    void run(Planes& planes, const FrameContext& frame) override {
        planes.image = {warp_.run(planes.image.buffer, planes.shift, frame.log, to_undo_)};
    }

private:
    Warp warp_;
    cl_float2 to_undo_{};
};

}  // namespace

Warp::Warp(Device& device, Size size, bool whole_pixels)
    : device_(device),
      kernel_(device.kernel("warp")),
      size_(size),
      whole_pixels_(whole_pixels),
      result_(device.allocate(buffer_bytes(float_format(size)))) {}

const cl::Buffer& Warp::run(const cl::Buffer& image, const cl::Buffer& shift, EventLog& log,
                            cl_float2 extra) {
    constexpr std::size_t rows_in_item = 4;
    device_.launch(kernel_, device_.groups_for(kernel_, (size_.pixels() + rows_in_item - 1) / rows_in_item),
                   log, image, size_.width, size_.height, shift, extra, cl_uint{whole_pixels_}, result_);
    return result_;
}

extern const StepType warp_type{make_step<WarpStep>, WarpStep::add_memory};

}  // namespace ringscope::gpu
