#include "app/options.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/settings/per_channel.h"

namespace ringscope {
namespace {

void refuse_corrections_of_other_channels(const Options& options, const ProcessSettings& recorded) {
    const bool has_own_dark = options.gives("offset") || options.gives("dark");
    const bool keeps_dark = !has_own_dark && (!recorded.offsets.empty() || !recorded.dark_file.empty());
    if (!keeps_dark && (recorded.flat_file.empty() || options.gives("flat"))) return;
    throw UsageError(
        "The recorded dark, flat or offset belongs to the recorded channels. Give your own, or use "
        "--no-as-recorded.");
}

}  // namespace

Settings Options::over(Settings base) const {
    if (source && *source != base.source.location) base = with_source(std::move(base), {.location = *source});
    // Channels that the window found by itself last time must not reach a script's files.
    if (source && !opens_merged && base.source.channels && is_file_or_folder(*source)) {
        base.source.channels.reset();
        forget_channels(base);
    }
    if (merged && base.source.channel_count() == 1) {
        base.source.channels = merged;
        base.source.channel.reset();
    }
    if (recorded) base = recorded->over(std::move(base));
    if (!source && opens_as_recorded) base = with_replay_resumed(std::move(base));
    if (recorded || base.replay) {
        if (preset) base = with_overrides(base, {preset->options});
        Settings settings = with_overrides(base, {given, rois || !preset ? rois : preset->rois});
        if (base.replay && base.source.channels && settings.source.channels != base.source.channels)
            refuse_corrections_of_other_channels(*this, base.process);
        return settings;
    }
    if (preset) base = with_preset(std::move(base), *preset);
    // A scene that was typed holds against the preset's.
    if (source && *source != "demo" && *source != base.source.location) {
        base.source.location = *source;
        base.source.channels = merged ? merged : preset->channels;
    }
    if (rois) base.rois = *rois;
    return with_options(std::move(base), given);
}

bool Options::gives(std::string_view name) const {
    return std::ranges::count(given, name, &OptionValue::name) > 0;
}

}  // namespace ringscope
