#include "gpu/steps/read_reference.h"

#include <algorithm>
#include <optional>

#include "gpu/steps/chain.h"

namespace ringscope::gpu {
namespace {

/// Takes frames from the host through the steps of Recipe::for_reference, all by way of one buffer.
class ReferenceChain {
public:
    ReferenceChain(Device& device, const Recipe& recipe)
        : device_(device),
          crop_(recipe.crop),
          chain_(device, recipe),
          // No pixel is wider than a float.
          raw_{std::make_shared<const cl::Buffer>(
              device.allocate(buffer_bytes(float_format(recipe.cropped_format().size))))} {}

    Planes run(const ImageView& frame, const FrameStamp& stamp) {
        const Image part = crop_ ? cropped(frame, *crop_) : Image();
        const std::span<const std::byte> bytes = crop_ ? part.view().bytes : frame.bytes;
        // On the kernels' own queue, so that it waits until they have read the frame before.
        device_.compute_queue().enqueueWriteBuffer(*raw_.back(), CL_TRUE, 0, bytes.size(), bytes.data());
        EventLog untimed;
        Planes planes = chain_.run(frame.format.pixel.type, {raw_, stamp, untimed});
        device_.compute_queue().flush();
        return planes;
    }

    Chain* operator->() { return &chain_; }

private:
    Device& device_;
    std::optional<Rect> crop_;
    Chain chain_;
    RawHistory raw_;
};

cl::Buffer reference_from_image(Device& device, const Recipe& recipe, const Image& image) {
    if (!recipe.keeps_type())
        return ReferenceChain(device, recipe.for_reference()).run(image.view(), {}).input.buffer;
    const Image part = recipe.crop ? cropped(image.view(), *recipe.crop) : image;
    return device.upload_once(part.bytes, buffer_bytes(part.format));
}

cl::Buffer reference_from_frames(Device& device, const Recipe& recipe, const ReferenceFrames& frames,
                                 const ImageView* motion_template) {
    const Recipe as_baseline = recipe.for_reference();
    ReferenceChain chain(device, as_baseline);
    cl::Buffer mean;
    // The frames before the first only fill the history of the steps.
    std::int64_t number = std::max<std::int64_t>(0, frames.first - as_baseline.frames_of_history());
    if (motion_template != nullptr) {
        chain->upload_template(*motion_template);
    } else if (const int count = recipe.template_frames(); number <= count) {
        number = 0;
    } else if (count > 0) {
        frames.read_start(count,
                          [&](const ImageView& frame, const FrameStamp& stamp) { chain.run(frame, stamp); });
        chain->restart_history();
    }
    frames.read(number, [&](const ImageView& frame, const FrameStamp& stamp) {
        if (number == frames.first) chain->restart_baseline();
        mean = chain.run(frame, stamp).reference;
        ++number;
    });
    return mean;
}

Recipe without_later_steps(Recipe recipe) {
    recipe.bin = 1;
    recipe.background.reset();
    recipe.filter.reset();
    return recipe;
}

}  // namespace

cl::Buffer corrected_image(Device& device, const Recipe& recipe, const Image& image) {
    Recipe corrects = without_later_steps(recipe).for_reference();
    corrects.motion.reset();
    return reference_from_image(device, corrects, image);
}

cl::Buffer read_reference(Device& device, const Recipe& recipe, const ImageView* motion_template) {
    const bool is_aligned_later = recipe.aligns_reference();
    cl::Buffer reference;
    if (const SharedImage& image = recipe.reference.image)
        reference = (is_aligned_later ? corrected_image : reference_from_image)(device, recipe, *image);
    if (const auto& frames = recipe.reference.frames) {
        reference = reference_from_frames(device, is_aligned_later ? without_later_steps(recipe) : recipe,
                                          *frames, motion_template);
    }
    // The driver frees the buffers of the chain only once its kernels have run.
    device.compute_queue().finish();
    return reference;
}

}  // namespace ringscope::gpu
