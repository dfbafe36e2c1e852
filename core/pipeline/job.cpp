#include "core/pipeline/job.h"

#include <algorithm>

namespace ringscope {
namespace {

/// The order of the steps is decided here.
std::vector<ChosenStep> steps_after_correction(const Recipe& recipe) {
    const OperationInfo& operation = info_of(recipe.operation);
    const ChosenStep average{&average_step, static_cast<double>(recipe.average)};
    std::vector<ChosenStep> steps;
    if (recipe.motion && !recipe.motion->follows_first_channel) steps.push_back({&match_step});
    if (recipe.moves_frames()) steps.push_back({&warp_step});
    if (recipe.moves_frames() && recipe.bin > 1) steps.push_back({&bin_step});
    if (recipe.background) steps.push_back({&background_step});
    if (recipe.filter) steps.push_back(*recipe.filter);
    if (recipe.average > 1 && !operation.averages_afterwards) steps.push_back(average);
    if (operation.uses_reference)
        steps.push_back(recipe.aligns_reference() ? ChosenStep{&aligned_reference} : recipe.reference.step());
    steps.push_back({&operation, static_cast<double>(recipe.window)});
    if (recipe.average > 1 && operation.averages_afterwards) steps.push_back(average);
    return steps;
}

}  // namespace

ChosenStep Reference::step() const {
    switch (kind) {
        case Kind::lag: return {&lag_reference, static_cast<double>(count)};
        case Kind::mean: return {&mean_reference, static_cast<double>(count)};
        case Kind::first: return {&first_reference, static_cast<double>(count)};
        default: return {&image_reference};
    }
}

std::vector<ChosenStep> Recipe::steps() const {
    std::vector<ChosenStep> steps = steps_after_correction(*this);
    if (!keeps_type()) steps.insert(steps.begin(), {&correct_step});
    return steps;
}

bool Recipe::keeps_type() const {
    if (corrects() || bin > 1 || divides() || regresses()) return false;
    if (merges() && source.pixel.type == PixelType::rgb8) return false;
    if (reference.image && reference.image->format.pixel.type != source.pixel.type) return false;
    if (reference.frames && source.pixel.type != PixelType::float32) return false;
    return std::ranges::none_of(steps_after_correction(*this), [](const ChosenStep& step) {
        return step.info->result == ResultType::float32;
    });
}

FrameFormat Recipe::result_format() const {
    const Size size = cropped_format().size;
    if (!keeps_type()) return {{size.width / bin, size.height / bin}, PixelFormat::full(PixelType::float32)};
    if (info_of(operation).result == ResultType::magnitude && source.pixel.type == PixelType::int16) {
        return {size, {PixelType::mono16, source.pixel.significant_bits}};
    }
    return {size, source.pixel};
}

int Recipe::frames_of_history() const {
    int frames = 0;
    for (const ChosenStep& step : steps())
        frames += step.info->frames_of_history(static_cast<int>(step.value));
    return frames;
}

int Recipe::baseline_frames() const {
    const bool has_baseline = info_of(operation).uses_reference && reference.kind == Reference::Kind::first;
    return has_baseline ? reference.count : 0;
}

Recipe Recipe::for_reference() const {
    Recipe recipe = *this;
    const ReferenceFrames* frames = reference.frames.get();
    if (frames == nullptr || !frames->from_source) recipe.average = 1;
    recipe.operation = Operation::subtract;
    recipe.reference = {Reference::Kind::first, frames != nullptr ? frames->count : 1};
    return recipe;
}

}  // namespace ringscope
