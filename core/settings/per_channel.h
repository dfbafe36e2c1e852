#pragma once

// The dark, the offset, the flat, the range and the LUT are given once, or once for each channel. Given once,
// a value is in its ordinary member and the list beside that is empty. Otherwise the list has them all, and
// the ordinary member has the last, which is the one that holds where there is only one channel.

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/colour_map.h"
#include "core/settings/settings.h"

namespace ringscope {

inline constexpr auto combinations = std::to_array<Choice<Combination>>(
    {{Combination::merge, "merge"}, {Combination::ratio, "ratio"}, {Combination::regress, "regress"}});

/// With this channel's values in the ordinary members, and no lists.
ProcessSettings of_channel(ProcessSettings process, int channel);
DisplaySettings of_channel(DisplaySettings display, int channel);

/// How one picture of the result is shown: a channel of a merge, or with 0 the only one.
DisplaySettings display_of(const Settings& settings, int channel);
/// The colours of that picture, before gamma, with the default chosen. Throws Error for a bad LUT file.
ColourMap colours_of(const Settings& settings, int channel);
/// The name of the map that it has if none is chosen.
std::string_view default_lut_of(const Settings& settings, int channel);

/// Whether any picture of the result has the range `follow`.
bool contrast_follows(const Settings& settings);

/// What the values are, for a colour bar: "ΔF/F", "Ratio". Empty for plain intensities.
std::string result_symbol(const Settings& settings);

// These change one such picture, and leave the others as they are.
void set_range_of(Settings& settings, int channel, const DisplayRange& range);
void set_lut_of(Settings& settings, int channel, const std::string& lut);

/// Every dark, flat and LUT that is given for one channel.
std::vector<std::string> files_of_channels(const ProcessSettings& process, const DisplaySettings& display);

/// Drops what was chosen for a certain set of channels: their own values, and how they are combined.
void forget_channels(Settings& settings);

/// Throws UsageError if the settings do not suit this many channels. It is apart from check_settings, since
/// a preset may bring the channels and the command line their values, or the reverse.
void check_channel_count(const Settings& settings, int channels);

/// As `--align` takes it.
std::string text_of(const Alignment& alignment);

}  // namespace ringscope
