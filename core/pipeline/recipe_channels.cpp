// How a recipe for several channels falls into one for each, and the steps that combine them.

#include "core/pipeline/job.h"

namespace ringscope {
namespace {

/// Leaves the operation to the ratio. Each channel still gets a reference where the traces need its means,
/// or where the ratio's own reference is fixed, so that a saved baseline serves every operation.
void stop_before_ratio(Recipe& channel) {
    const OperationInfo& operation = info_of(channel.operation);
    const Reference::Kind kind = channel.reference.kind;
    const bool slides = kind == Reference::Kind::lag || kind == Reference::Kind::mean;
    const bool keeps_reference = operation.uses_reference && (operation.is_signed || !slides);
    if (operation.averages_afterwards) channel.average = 1;
    if (!keeps_reference) channel.reference = {};
    channel.operation = keeps_reference ? Operation::dff : Operation::none;
    channel.window = 0;
}

}  // namespace

Rect Recipe::cropped_area(int number) const {
    const Rect whole =
        channel_areas.empty() ? Rect{0, 0, source.size.width, source.size.height} : channel_areas.at(number);
    return crop ? Rect{whole.x + crop->x, whole.y + crop->y, crop->width, crop->height} : whole;
}

Recipe Recipe::channel(int number) const {
    if (channel_count() == 1) return *this;
    Recipe own = *this;
    own.crop = cropped_area(number);
    own.channel_areas.clear();
    own.combination = Combination::merge;
    own.channel_offsets.clear();
    if (!channel_offsets.empty()) own.offset = channel_offsets.at(number);
    own.alignment.clear();
    if (!alignment.empty() && alignment.at(number) != ChannelShift{}) own.alignment = {alignment[number]};
    if (own.motion) own.motion->follows_first_channel = number > 0;
    if (divides()) stop_before_ratio(own);
    // Subtracting 0 makes floats of a channel that has no other reason to become them.
    if (!keeps_type() && own.keeps_type()) own.offset = 0;
    return own;
}

std::vector<ChosenStep> Recipe::combining_steps() const {
    if (regresses()) return {{&regress_step}};
    if (!divides()) return {};
    const OperationInfo& info = info_of(operation);
    std::vector<ChosenStep> steps{{&ratio_step}};
    if (info.uses_reference && !aligns_reference()) steps.push_back(reference.step());
    steps.push_back({&info, static_cast<double>(window)});
    if (average > 1 && info.averages_afterwards)
        steps.push_back({&average_step, static_cast<double>(average)});
    return steps;
}

}  // namespace ringscope
