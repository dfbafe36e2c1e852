#include "gpu/steps/read_reference.h"

#include <algorithm>
#include <optional>

namespace ringscope::gpu {
namespace {

/// No pixel is wider than a float, so the buffers for such frames take those of any type.
Recipe for_float_frames(Recipe recipe) {
    recipe.source = float_format(recipe.source.size);
    return recipe;
}

/// Takes frames from the host through the steps of Recipe::for_reference, all by way of one buffer.
class ReferenceChain {
public:
    ReferenceChain(Device& device, const Recipe& recipe)
        : device_(device),
          crop_(recipe.uploaded_crop()),
          chain_(device, for_float_frames(recipe)),
          raw_{std::make_shared<const cl::Buffer>(
              device.allocate(buffer_bytes(for_float_frames(recipe).uploaded_format())))} {}

    References run(const ImageView& frame, const FrameStamp& stamp) {
        const Image part = crop_ ? cropped(frame, *crop_) : Image();
        const std::span<const std::byte> bytes = crop_ ? part.view().bytes : frame.bytes;
        // On the kernels' own queue, so that it waits until they have read the frame before.
        device_.compute_queue().enqueueWriteBuffer(*raw_.back(), CL_TRUE, 0, bytes.size(), bytes.data());
        EventLog untimed;
        chain_.run(frame.format.pixel.type, {raw_, stamp, untimed});
        device_.compute_queue().flush();
        return chain_.references();
    }

    SetChain* operator->() { return &chain_; }

private:
    Device& device_;
    std::optional<Rect> crop_;
    SetChain chain_;
    RawHistory raw_;
};

References reference_from_image(Device& device, const Recipe& recipe, const Image& image) {
    if (!recipe.keeps_type()) return ReferenceChain(device, recipe.for_reference()).run(image.view(), {});
    References parts;
    for (int channel = 0; channel < recipe.channel_count(); ++channel) {
        const Image part = cropped(image.view(), recipe.cropped_area(channel));
        parts.push_back(device.upload_once(part.bytes, buffer_bytes(part.format)));
    }
    return parts;
}

References reference_from_frames(Device& device, const Recipe& recipe, const ReferenceFrames& frames,
                                 const ImageView* motion_template) {
    const Recipe as_baseline = recipe.for_reference();
    ReferenceChain chain(device, as_baseline);
    References mean;
    // The frames before the first only fill the history of the steps.
    std::int64_t number = std::max<std::int64_t>(0, frames.first - as_baseline.frames_of_history());
    if (motion_template != nullptr) {
        chain->first().upload_template(*motion_template);
    } else if (const int count = recipe.template_frames(); number <= count) {
        number = 0;
    } else if (count > 0) {
        frames.read_start(count,
                          [&](const ImageView& frame, const FrameStamp& stamp) { chain.run(frame, stamp); });
        chain->restart_history();
    }
    frames.read(number, [&](const ImageView& frame, const FrameStamp& stamp) {
        if (number == frames.first) chain->restart_baseline();
        mean = chain.run(frame, stamp);
        ++number;
    });
    return mean;
}

Recipe without_later_steps(Recipe recipe) {
    recipe.bin = 1;
    recipe.background.reset();
    recipe.filter.reset();
    recipe.alignment.clear();
    recipe.combination = Combination::merge;
    return recipe;
}

References corrected_channels(Device& device, const Recipe& recipe, const Image& image) {
    Recipe corrects = without_later_steps(recipe).for_reference();
    corrects.motion.reset();
    return reference_from_image(device, corrects, image);
}

}  // namespace

cl::Buffer corrected_image(Device& device, const Recipe& recipe, const Image& image) {
    return corrected_channels(device, recipe, image).front();
}

References read_reference(Device& device, const Recipe& recipe, const ImageView* motion_template) {
    const bool is_aligned_later = recipe.aligns_reference();
    References reference;
    if (const SharedImage& image = recipe.reference.image)
        reference = (is_aligned_later ? corrected_channels : reference_from_image)(device, recipe, *image);
    if (const auto& frames = recipe.reference.frames) {
        reference = reference_from_frames(device, is_aligned_later ? without_later_steps(recipe) : recipe,
                                          *frames, motion_template);
    }
    // The driver frees the buffers of the chain only once its kernels have run.
    device.compute_queue().finish();
    return reference;
}

}  // namespace ringscope::gpu
