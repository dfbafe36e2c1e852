#include "core/pipeline/recipe_outline.h"

#include <algorithm>

#include "core/settings/channel_layout.h"
#include "core/settings/motion_settings.h"

namespace ringscope {
namespace {

ReferenceSettings default_reference(Operation operation, const SourceInfo& source) {
    if (!info_of(operation).prefers_baseline) return {};
    constexpr auto longest = static_cast<std::int64_t>(reference_length.usual);
    const std::int64_t quarter = source.live || !source.frames ? longest : *source.frames / 4;
    return {ReferenceSettings::Kind::first, static_cast<int>(std::clamp<std::int64_t>(quarter, 1, longest))};
}

Reference outline_of_reference(const ReferenceSettings& wanted) {
    switch (wanted.kind) {
        case ReferenceSettings::Kind::lag: return {Reference::Kind::lag, wanted.count};
        case ReferenceSettings::Kind::mean: return {Reference::Kind::mean, wanted.count};
        case ReferenceSettings::Kind::first: return {Reference::Kind::first, wanted.count};
        default: return {Reference::Kind::image};
    }
}

std::optional<Motion> outline_of_motion(const MotionSettings& wanted) {
    if (wanted.model == MotionModel::none) return std::nullopt;
    const MotionTemplate match_to = wanted.match_to.value_or(MotionTemplate{});
    return Motion{wanted.max_shift_px.value_or(usual_max_shift_px),
                  match_to.file.empty() ? match_to.first_frames : 0};
}

void outline_channels(const ProcessSettings& process, const SourceInfo& source, Recipe& recipe) {
    recipe.channel_areas = swapped_areas(source.channel_areas, process.channel_swap);
    recipe.combination = process.combination;
    if (recipe.divides()) recipe.ratio_floor = process.ratio_floor.value_or(0);
    for (const std::optional<double> offset : process.offsets)
        recipe.channel_offsets.push_back(offset.value_or(0));
    if (!process.alignment) return;
    const std::vector<ChannelShift>& typed = process.alignment->typed;
    recipe.alignment.resize(recipe.channel_areas.size());
    for (std::size_t channel = 1; channel < recipe.alignment.size() && !typed.empty(); ++channel)
        recipe.alignment[channel] = typed[std::min(channel, typed.size()) - 1];
}

}  // namespace

Recipe outline_of(const ProcessSettings& process, const SourceInfo& source) {
    const OperationInfo& operation = info_of(process.operation);
    Recipe recipe{.source = source.format,
                  .crop = process.crop,
                  .offset = process.offset,
                  .bin = process.bin,
                  .filter = process.filter,
                  .average = process.average,
                  .operation = process.operation};
    recipe.motion = outline_of_motion(process.motion);
    if (!source.channel_areas.empty()) outline_channels(process, source, recipe);
    const Size size = source.channel_size();
    if (recipe.crop == Rect{0, 0, size.width, size.height}) recipe.crop.reset();
    if (operation.parameter) recipe.window = process.window.value_or(operation.default_window);
    if (operation.uses_reference)
        recipe.reference =
            outline_of_reference(process.reference.value_or(default_reference(process.operation, source)));
    return recipe;
}

}  // namespace ringscope
