#include "core/settings/channel_layout.h"
#include "core/settings/option_set.h"

namespace ringscope {
namespace {

constexpr std::array channel_option_table{
    saved_only_if_set(member_option<&Settings::source, &SourceSettings::channels>(
        OptionGroup::source, "channels", "A,B,...|LAYOUT",
        "Up to four channels: a file's, interleaved:N, split:left-right or split:top-bottom")),
    saved_only_if_set(member_option<&Settings::source, &SourceSettings::pair>(
        OptionGroup::source, "pair", "SOURCE", "A second file, which is the second channel")),
    Option{
        "swap-channels", OptionGroup::channels, OptionKind::number, "N",
        "Give each channel the pixels of the one N after it; 1 swaps two",
        [](std::string_view text, Settings& settings) { parse_value(text, settings.process.channel_swap); },
        [](const Settings& settings) {
            return settings.process.channel_swap == 0 ? std::string()
                                                      : value_text(settings.process.channel_swap);
        },
        [](Settings& settings) { settings.process.channel_swap = 0; }, true},
};

void check_channel_settings(const SettingsCheck& check, const Settings& settings) {
    const SourceSettings& source = settings.source;
    if (source.channels && !source.pair.empty())
        throw UsageError("--channels and --pair both say where the channels come from. Use one of them.");
    if (source.channel && has_layout(source, ChannelLayout::Kind::listed))
        throw UsageError("--channel and --channels both choose among the file's channels. Use one of them.");
    check.within("swap-channels", settings.process.channel_swap, 0, max_channels - 1);
}

}  // namespace

extern const OptionSet channel_options{channel_option_table, check_channel_settings};

}  // namespace ringscope
