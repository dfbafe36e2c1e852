#pragma once

#include "core/pipeline/job.h"
#include "gpu/steps/set_chain.h"

namespace ringscope::gpu {

/// The recipe's reference, if that is an image or frames, as the steps before the operation leave it;
/// otherwise nothing. It makes a SetChain of its own, so the one in use is untouched if it throws Error.
/// It waits. Where the recipe aligns_reference, the image is only corrected, and a stack's frames are moved
/// onto one another. A `motion_template` takes the place of the one that the source's first frames make.
References read_reference(Device& device, const Recipe& recipe, const ImageView* motion_template = nullptr);

/// A raw image as floats, after the crop, dark and flat of a recipe for one channel.
cl::Buffer corrected_image(Device& device, const Recipe& recipe, const Image& image);

}  // namespace ringscope::gpu
