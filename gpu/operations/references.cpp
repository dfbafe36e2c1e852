#include "gpu/operations/references.h"

#include <algorithm>
#include <utility>

#include "gpu/operations/sliding_window.h"

namespace ringscope::gpu {
namespace {

/// `lag:N`: the frame N before; until it exists, the first frame.
class LagReference final : public FloatReference {
public:
    LagReference(Device& device, Size size, int lag) : device_(device), bytes_(float_format(size).bytes()) {
        for (int i = 0; i <= lag; ++i) frames_.push_back(device.allocate(buffer_bytes(float_format(size))));
    }

    cl::Buffer advance(const cl::Buffer& input, EventLog& log) override {
        const std::uint64_t lag = frames_.size() - 1;
        const std::uint64_t number = seen_++;
        device_.compute_queue().enqueueCopyBuffer(input, frames_[number % frames_.size()], 0, 0, bytes_,
                                                  nullptr, log.add());
        return frames_[(number - std::min(number, lag)) % frames_.size()];
    }
    void restart_history() override { seen_ = 0; }

private:
    Device& device_;
    std::size_t bytes_;
    std::vector<cl::Buffer> frames_;
    std::uint64_t seen_ = 0;
};

/// `mean:N`: the mean of up to N frames before this one; for the first frame, itself.
class MeanReference final : public FloatReference {
public:
    MeanReference(Device& device, Size size, int frames)
        : window_(device, size, frames, SlidingWindow::Statistic::mean),
          before_(device.allocate(buffer_bytes(float_format(size)))),
          including_(device.allocate(buffer_bytes(float_format(size)))) {}

    cl::Buffer advance(const cl::Buffer& input, EventLog& log) override {
        std::swap(before_, including_);
        window_.push(input, including_, log);
        return std::exchange(is_first_, false) ? input : before_;
    }
    void restart_history() override {
        window_.restart();
        is_first_ = true;
    }

private:
    SlidingWindow window_;
    cl::Buffer before_;
    cl::Buffer including_;
    bool is_first_ = true;
};

/// `first:N`: the mean of the first N frames, or of those so far.
class BaselineReference final : public FloatReference {
public:
    BaselineReference(Device& device, Size size, int frames)
        : device_(device),
          kernel_(device.kernel("baseline")),
          pixels_(size.pixels()),
          frames_(frames),
          sums_(device.allocate(size.pixels() * sizeof(cl_float2))),
          mean_(device.allocate(buffer_bytes(float_format(size)))) {}

    cl::Buffer advance(const cl::Buffer& input, EventLog& log) override {
        if (is_pending()) {
            device_.launch(kernel_, device_.groups_for(kernel_, pixels_), log, input, sums_,
                           static_cast<cl_uint>(++taken_), shrink_for(frames_), pixels_, mean_);
        }
        return mean_;
    }
    void restart_history() override {
        if (is_pending()) restart_baseline();
    }
    void restart_baseline() override { taken_ = 0; }
    bool is_pending() const override { return taken_ < frames_; }

private:
    Device& device_;
    Kernel& kernel_;
    cl_uint pixels_;
    int frames_;
    int taken_ = 0;
    cl::Buffer sums_;
    cl::Buffer mean_;
};

/// A file, or `frames:A-B`: one image, corrected and binned once.
class ImageReference final : public FloatReference {
public:
    ImageReference(Device& device, const Recipe& recipe, Correction& correction)
        : image_(device.allocate(buffer_bytes(recipe.result_format()))) {
        EventLog unused;
        correction.run(upload_cropped(device, recipe, *recipe.reference.image), image_, unused);
        device.compute_queue().finish();
    }

    cl::Buffer advance(const cl::Buffer& /*input*/, EventLog& /*log*/) override { return image_; }

private:
    cl::Buffer image_;
};

}  // namespace

std::unique_ptr<FloatReference> make_reference(Device& device, const Recipe& recipe, Correction& correction) {
    const Size size = recipe.result_format().size;
    const int count = recipe.reference.count;
    switch (recipe.reference.kind) {
        case Reference::Kind::image: return std::make_unique<ImageReference>(device, recipe, correction);
        case Reference::Kind::first: return std::make_unique<BaselineReference>(device, size, count);
        case Reference::Kind::mean:
            if (count > 1) return std::make_unique<MeanReference>(device, size, count);
            break;  // The mean of one frame is that frame.
        case Reference::Kind::lag: break;
    }
    return std::make_unique<LagReference>(device, size, count);
}

std::size_t reference_bytes_per_pixel(const Reference& reference) {
    switch (reference.kind) {
        case Reference::Kind::lag: return (reference.count + 1) * sizeof(float);
        case Reference::Kind::mean:
            return SlidingWindow::bytes_per_pixel(reference.count, SlidingWindow::Statistic::mean) +
                   2 * sizeof(float);
        case Reference::Kind::first:
        case Reference::Kind::image: break;
    }
    return 3 * sizeof(float);
}

}  // namespace ringscope::gpu
