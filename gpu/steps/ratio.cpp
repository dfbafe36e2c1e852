#include "gpu/steps/step.h"

namespace ringscope::gpu {
namespace {

/// The first channel over the second, and NaN where the second is at or below the floor.
class Ratio final : public Step {
public:
    Ratio(Device& device, const StepSetup& setup)
        : device_(device),
          kernel_(device.kernel("ratio")),
          pixels_(setup.size().pixels()),
          floor_(static_cast<float>(setup.recipe.ratio_floor)),
          result_(device.allocate(setup.plane_bytes())) {
        if (setup.recipe.aligns_reference()) reference_ = device.allocate(setup.plane_bytes());
    }

    static void add_memory(const StepSetup& setup, DeviceMemory& memory) {
        memory.add(setup.plane_bytes(), setup.recipe.aligns_reference() ? 2 : 1);
    }

    void run(Planes& planes, const FrameContext& frame) override {
        const auto divide = [&](const cl::Buffer& first, const cl::Buffer& second, const cl::Buffer& into) {
            device_.launch(kernel_, device_.groups_for(kernel_, pixels_), frame.log, first, second, floor_,
                           pixels_, into);
        };
        divide(planes.image.buffer, planes.second_image, result_);
        // Such a reference moves with the motion template, so its ratio could not be taken beforehand.
        if (reference_() != nullptr) divide(planes.reference, planes.second_reference, reference_);
        planes.image = {result_};
        planes.reference = reference_;
    }

private:
    Device& device_;
    Kernel& kernel_;
    cl_uint pixels_;
    float floor_;
    cl::Buffer result_;
    cl::Buffer reference_;
};

}  // namespace

extern const StepType ratio_type{make_step<Ratio>, Ratio::add_memory};

}  // namespace ringscope::gpu
