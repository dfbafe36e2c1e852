// How a motion template leaves the device for a recording or for new settings, and comes back.

#include "core/base/error.h"
#include "gpu/device_pipeline.h"
#include "gpu/steps/read_reference.h"

namespace ringscope::gpu {

void DevicePipeline::restart_template() try {
    if (job_) chain_->first().restart_template();
} catch (const cl::Error& error) {
    throw device_error(error);
}

Image DevicePipeline::download_template() try {
    return chain_->first().download_template();
} catch (const cl::Error& error) {
    throw device_error(error);
}

void DevicePipeline::upload_template(const ImageView& image) try {
    const Recipe& recipe = job_->recipe;
    if (image.format != float_format(recipe.cropped_format().size))
        throw Error("The saved template differs from the frames in size or type.");
    if (recipe.reference.frames && !recipe.aligns_reference()) {
        // The reference was moved onto the template that the file's first frames make.
        const References reference = read_reference(*device_, recipe, &image);
        restart_history();
        chain_.emplace(*device_, recipe, reference);
    }
    chain_->first().upload_template(image);
} catch (const cl::Error& error) {
    throw device_error(error);
}

}  // namespace ringscope::gpu
