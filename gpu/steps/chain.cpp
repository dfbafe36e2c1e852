#include "gpu/steps/chain.h"

#include <algorithm>

namespace ringscope::gpu {

Chain::Chain(Device& device, const Recipe& recipe, const std::vector<ChosenStep>& steps,
             const cl::Buffer& image_reference) {
    for (const ChosenStep& step : steps)
        steps_.push_back(type_of(*step.info).make(device, {recipe, step.value, image_reference}));
}

void Chain::add_memory(const Recipe& recipe, const std::vector<ChosenStep>& steps, DeviceMemory& memory) {
    for (const ChosenStep& step : steps) type_of(*step.info).add_memory({recipe, step.value, {}}, memory);
}

void Chain::run(Planes& planes, const FrameContext& frame) {
    for (const auto& step : steps_) step->run(planes, frame);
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

std::size_t raw_frames_needed(const Recipe& recipe) {
    // Steps that work in floats keep a history of their own, and so do the channels of a merge.
    const int for_steps = recipe.keeps_type() && !recipe.merges() ? recipe.frames_of_history() : 0;
    // The frame before is always kept, to notice a repeat.
    return 1 + std::max(for_steps, 1);
}

}  // namespace ringscope::gpu
