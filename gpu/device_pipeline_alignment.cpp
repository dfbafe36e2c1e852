// How far a source's channels lie apart, as the motion step's matcher finds it.

#include "gpu/device_pipeline.h"
#include "gpu/steps/matcher.h"
#include "gpu/steps/read_reference.h"

namespace ringscope::gpu {

std::vector<Shift> DevicePipeline::match_channels(const Job& job, const Image& set, int max_shift_px) try {
    Device& device = devices_->open(route_for(job).device);
    const Recipe& recipe = job.recipe;
    Matcher matcher(device, recipe.cropped_format().size, max_shift_px);
    const cl::Buffer shift = shift_buffer(device);
    EventLog untimed;
    matcher.set_template(corrected_image(device, recipe.channel(0), set), untimed);
    std::vector<Shift> shifts;
    for (int channel = 1; channel < recipe.channel_count(); ++channel) {
        matcher.match(corrected_image(device, recipe.channel(channel), set), shift, untimed);
        shifts.push_back(download_shift(device, shift));
    }
    return shifts;
} catch (const cl::Error& error) {
    throw device_error(error);
}

}  // namespace ringscope::gpu
