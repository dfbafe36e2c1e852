#include <optional>

#include "gpu/steps/matcher.h"
#include "gpu/steps/read_reference.h"
#include "gpu/steps/warp.h"

namespace ringscope::gpu {
namespace {

/// The mean of frames that have each been moved back by their shift.
class AlignedMean {
public:
    AlignedMean(Device& device, Size size)
        : device_(device),
          kernel_(device.kernel("motion_template")),
          format_(float_format(size)),
          warp_(device, size),
          counts_(device.allocate(buffer_bytes(format_))),
          mean_(device.allocate(buffer_bytes(format_))) {}

    static void add_memory(Size size, DeviceMemory& memory) {
        Warp::add_memory(size, memory);
        memory.add(buffer_bytes(float_format(size)), 2);
    }

    void add(const cl::Buffer& image, const cl::Buffer& shift, bool is_first, EventLog& log) {
        const cl::Buffer& moved = warp_.run(image, shift, log);
        const auto pixels = static_cast<cl_uint>(format_.size.pixels());
        device_.launch(kernel_, device_.groups_for(kernel_, pixels), log, moved, shift, cl_uint{is_first},
                       pixels, counts_, mean_);
    }
    void upload(const ImageView& mean) {
        device_.compute_queue().enqueueWriteBuffer(mean_, CL_TRUE, 0, mean.bytes.size(), mean.bytes.data());
    }
    Image download() const {
        Image mean(format_);
        device_.compute_queue().enqueueReadBuffer(mean_, CL_TRUE, 0, mean.bytes.size(), mean.bytes.data());
        return mean;
    }
    const cl::Buffer& image() const { return mean_; }

private:
    Device& device_;
    Kernel& kernel_;
    FrameFormat format_;
    Warp warp_;
    cl::Buffer counts_;
    cl::Buffer mean_;
};

/// Measures each frame's shift from the template, which is an image or the mean of the first frames. A frame
/// joins that mean only after it has been matched, because it would otherwise find its own noise there.
class MatchStep final : public Step {
public:
    MatchStep(Device& device, const StepSetup& setup)
        : matcher_(device, setup.unbinned_size(), setup.recipe.motion->max_shift_px),
          shift_(shift_buffer(device)),
          frames_(setup.recipe.template_frames()) {
        if (const SharedImage& image = setup.recipe.motion->template_image) {
            EventLog untimed;
            matcher_.set_template(corrected_image(device, setup.recipe, *image), untimed);
        } else {
            mean_.emplace(device, setup.unbinned_size());
        }
    }

    static void add_memory(const StepSetup& setup, DeviceMemory& memory) {
        Matcher::add_memory(setup.unbinned_size(), setup.recipe.motion->max_shift_px, memory);
        // A template from a file needs as much while it is corrected.
        AlignedMean::add_memory(setup.unbinned_size(), memory);
    }

    void run(Planes& planes, const FrameContext& frame) override {
        planes.template_pending = is_pending();
        matcher_.match(planes.image.buffer, shift_, frame.log, is_pending());
        if (is_pending()) {
            mean_->add(planes.image.buffer, shift_, taken_ == 0, frame.log);
            ++taken_;
            take_mean(frame.log);
        }
        planes.shift = shift_;
        planes.matcher = &matcher_;
        planes.template_version = version_;
    }

    void restart_history() override {
        if (is_pending()) restart_template();
    }
    void restart_template() override {
        if (!mean_) return;
        taken_ = 0;
        matcher_.clear_template();
    }
    void upload_template(const ImageView& image) override {
        mean_.value().upload(image);
        taken_ = frames_;
        EventLog untimed;
        take_mean(untimed);
    }
    void download_template(Image& into) override { into = mean_.value().download(); }

private:
    bool is_pending() const { return taken_ < frames_; }
    void take_mean(EventLog& log) {
        matcher_.set_template(mean_->image(), log);
        ++version_;
    }

    Matcher matcher_;
    cl::Buffer shift_;
    std::optional<AlignedMean> mean_;
    int frames_;
    int taken_ = 0;
    std::uint64_t version_ = 0;
};

}  // namespace

extern const StepType match_type{make_step<MatchStep>, MatchStep::add_memory};

}  // namespace ringscope::gpu
