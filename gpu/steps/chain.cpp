#include "gpu/steps/chain.h"

#include <algorithm>

namespace ringscope::gpu {

Chain::Chain(Device& device, const Recipe& recipe, const cl::Buffer& image_reference) {
    for (const ChosenStep& step : recipe.steps())
        steps_.push_back(type_of(*step.info).make(device, {recipe, step.value, image_reference}));
}

Planes Chain::run(PixelType raw_type, const FrameContext& frame) {
    Planes planes{.image = {*frame.raw.back(), raw_type}};
    for (const auto& step : steps_) step->run(planes, frame);
    return planes;
}

void Chain::restart_history() {
    for (const auto& step : steps_) step->restart_history();
}

void Chain::restart_baseline() {
    for (const auto& step : steps_) step->restart_baseline();
}

void Chain::upload_baseline(const ImageView& baseline) {
    for (const auto& step : steps_) step->upload_baseline(baseline);
}

void Chain::restart_template() {
    for (const auto& step : steps_) step->restart_template();
}

void Chain::upload_template(const ImageView& image) {
    for (const auto& step : steps_) step->upload_template(image);
}

Image Chain::download_template() {
    Image image;
    for (const auto& step : steps_) step->download_template(image);
    return image;
}

DeviceMemory chain_memory(const Recipe& recipe) {
    DeviceMemory memory;
    for (const ChosenStep& step : recipe.steps())
        type_of(*step.info).add_memory({recipe, step.value, {}}, memory);
    return memory;
}

std::size_t raw_frames_needed(const Recipe& recipe) {
    // Steps that work in floats keep a history of their own.
    const int for_steps = recipe.keeps_type() ? recipe.frames_of_history() : 0;
    // The frame before is always kept, to notice a repeat.
    return 1 + std::max(for_steps, 1);
}

}  // namespace ringscope::gpu
