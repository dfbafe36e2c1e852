#include "gpu/steps/step.h"

namespace ringscope::gpu {
namespace {

/// a - m b for the dF/F of two channels, with m fitted at each pixel over the baseline's frames: see
/// kernels/regress.cl. The image of m is this step's reference, and is read, saved and restored like one.
class Regress final : public Step {
public:
    Regress(Device& device, const StepSetup& setup)
        : device_(device),
          fit_(device.kernel("fit_slope", {}, "regress")),
          regress_(device.kernel("regress")),
          pixels_(setup.size().pixels()),
          frames_(setup.recipe.baseline_frames()),
          slope_(frames_ > 0 ? device.allocate(setup.plane_bytes()) : setup.image_reference),
          result_(device.allocate(setup.plane_bytes())) {
        if (frames_ == 0) return;
        origin_ = device.allocate(2 * setup.plane_bytes());
        moments_ = device.allocate(4 * setup.plane_bytes());
    }

    // read_reference needs as much for `frames:A-B`.
    static void add_memory(const StepSetup& setup, DeviceMemory& memory) {
        memory.add(setup.plane_bytes(), 4);
        memory.add(4 * setup.plane_bytes());
    }

    void run(Planes& planes, const FrameContext& frame) override {
        if (is_pending()) {
            ++taken_;
            device_.launch(fit_, device_.groups_for(fit_, pixels_), frame.log, planes.image.buffer,
                           planes.second_image, static_cast<cl_uint>(taken_), pixels_, origin_, moments_,
                           slope_);
        }
        device_.launch(regress_, device_.groups_for(regress_, pixels_), frame.log, planes.image.buffer,
                       planes.reference, planes.second_image, planes.second_reference, slope_, pixels_,
                       result_);
        planes.input = planes.image;
        planes.image = {result_};
        planes.reference = slope_;
        planes.baseline_pending = is_pending();
    }
    void restart_history() override {
        if (is_pending()) restart_baseline();
    }
    void restart_baseline() override { taken_ = 0; }
    void upload_baseline(const ImageView& slope) override {
        device_.compute_queue().enqueueWriteBuffer(slope_, CL_TRUE, 0, slope.bytes.size(),
                                                   slope.bytes.data());
        taken_ = frames_;
    }

private:
    bool is_pending() const { return taken_ < frames_; }

    Device& device_;
    Kernel& fit_;
    Kernel& regress_;
    cl_uint pixels_;
    int frames_;
    int taken_ = 0;
    cl::Buffer slope_;
    cl::Buffer result_;
    cl::Buffer origin_;
    cl::Buffer moments_;
};

}  // namespace

extern const StepType regress_type{make_step<Regress>, Regress::add_memory};

}  // namespace ringscope::gpu
