#include "gpu/steps/mask_pieces.h"
#include "gpu/steps/step.h"

namespace ringscope::gpu {
namespace {

std::vector<PixelRun> background_runs(const Recipe& recipe) {
    std::vector<PixelRun> runs;
    append_pieces(recipe.background.value(), runs);
    return runs;
}

/// f minus its mean over the background ROI in the same frame, NaN skipped. The mean never leaves the device.
class Background final : public Step {
public:
    Background(Device& device, const StepSetup& setup)
        : device_(device),
          sum_kernel_(device.kernel("roi_sums")),
          mean_kernel_(device.kernel("background_mean", {}, "background")),
          subtract_kernel_(device.kernel("background")),
          pixels_(setup.size().pixels()),
          mean_(device.allocate(sizeof(cl_float2))),
          result_(device.allocate(setup.plane_bytes())) {
        const std::vector<PixelRun> runs = background_runs(setup.recipe);
        pieces_ = runs.size() / kernels::roi_piece_runs;
        runs_ = device.upload_once(std::as_bytes(std::span(runs)));
        sums_ = device.allocate(2 * sizeof(kernels::RoiSum) * pieces_);
        sum_kernel_.group_size = std::min<std::size_t>(sum_kernel_.group_size, kernels::roi_group_size);
        mean_kernel_.group_size = 1;
    }

    static void add_memory(const StepSetup& setup, DeviceMemory& memory) {
        const std::size_t runs = background_runs(setup.recipe).size();
        memory.add(runs * sizeof(PixelRun));
        memory.add(2 * sizeof(kernels::RoiSum) * (runs / kernels::roi_piece_runs));
        memory.add(sizeof(cl_float2));
        memory.add(setup.plane_bytes());
    }

    void run(Planes& planes, const FrameContext& frame) override {
        const Plane& image = planes.image;
        device_.launch(sum_kernel_, pieces_, frame.log, image.buffer, image.kernel_type(), image.buffer,
                       image.kernel_type(), runs_, sums_);
        device_.launch(mean_kernel_, 1, frame.log, sums_, pieces_, mean_);
        device_.launch(subtract_kernel_, device_.groups_for(subtract_kernel_, pixels_), frame.log,
                       image.buffer, mean_, pixels_, result_);
        planes.image = {result_};
    }

private:
    Device& device_;
    Kernel sum_kernel_;
    Kernel mean_kernel_;
    Kernel& subtract_kernel_;
    cl_uint pixels_;
    cl_uint pieces_ = 0;
    cl::Buffer runs_;
    cl::Buffer sums_;
    cl::Buffer mean_;
    cl::Buffer result_;
};

}  // namespace

extern const StepType background_type{make_step<Background>, Background::add_memory};

}  // namespace ringscope::gpu
