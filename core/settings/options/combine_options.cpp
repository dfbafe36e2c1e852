#include <fmt/ranges.h>

#include <algorithm>

#include "core/settings/option_set.h"
#include "core/settings/per_channel.h"
#include "core/settings/value_parsing.h"

namespace ringscope {
namespace {

constexpr double max_channel_shift_px = 10'000;

template <typename Number>
std::vector<Number> combine_option_numbers(std::string_view text, const char* expected) {
    std::vector<Number> numbers;
    for (;;) {
        const std::size_t comma = text.find(',');
        numbers.push_back(number_in_setting<Number>(text.substr(0, comma), expected));
        if (comma == std::string_view::npos) return numbers;
        text.remove_prefix(comma + 1);
    }
}

void parse_alignment(std::string_view text, Settings& settings) {
    constexpr const char* expected = "expected auto, none or DX,DY in pixels, such as 1.5,-2";
    std::optional<Alignment>& alignment = settings.process.alignment;
    alignment.reset();
    if (text == "none") return;
    alignment = Alignment{};
    if (text == "auto") return;
    const std::vector<double> numbers = combine_option_numbers<double>(text, expected);
    if (numbers.size() % 2 != 0) throw UsageError(expected);
    for (std::size_t i = 0; i < numbers.size(); i += 2) {
        if (std::max(std::abs(numbers[i]), std::abs(numbers[i + 1])) > max_channel_shift_px)
            throw UsageError(fmt::format("expected at most {} pixels", max_channel_shift_px));
        alignment->typed.push_back({numbers[i], numbers[i + 1]});
    }
}

void parse_hidden_channels(std::string_view text, Settings& settings) {
    constexpr const char* expected = "expected the numbers of channels, from 0, such as 1 or 0,2";
    settings.display.hidden_channels.clear();
    for (const int channel : combine_option_numbers<int>(text, expected)) {
        if (channel < 0 || channel >= max_channels) throw UsageError(expected);
        settings.display.hidden_channels.insert(channel);
    }
}

constexpr std::array combine_option_table{
    saved_only_if_set({"combine", OptionGroup::channels, OptionKind::text, "merge|ratio|regress",
                       "Add the channels' colours, divide the first by the second, or regress the second out",
                       [](std::string_view text, Settings& settings) {
                           settings.process.combination = choice_in_setting(text, combinations);
                       },
                       [](const Settings& settings) {
                           const Combination chosen = settings.process.combination;
                           return std::string(chosen == Combination::merge ? ""
                                                                           : name_in(combinations, chosen));
                       },
                       [](Settings& settings) { settings.process.combination = Combination::merge; }}),
    saved_only_if_set({"align", OptionGroup::channels, OptionKind::text, "auto|DX,DY",
                       "Move the later channels onto the first, DX pixels right and DY down", parse_alignment,
                       [](const Settings& settings) {
                           return settings.process.alignment ? text_of(*settings.process.alignment) : "";
                       },
                       [](Settings& settings) { settings.process.alignment.reset(); }}),
    saved_only_if_set(member_option<&Settings::process, &ProcessSettings::ratio_floor>(
        OptionGroup::channels, "ratio-floor", "V",
        "No ratio where the second channel is V or less; by default 0")),
    saved_only_if_set({"ratio-brightness", OptionGroup::show, OptionKind::toggle, "",
                       "Dim a ratio's colours where the sum of its channels is low",
                       [](std::string_view text, Settings& settings) {
                           parse_value(text, settings.display.ratio_brightness);
                       },
                       [](const Settings& settings) {
                           return std::string(settings.display.ratio_brightness ? "true" : "");
                       },
                       [](Settings& settings) { settings.display.ratio_brightness = false; }}),
    saved_only_if_set({"hide-channels", OptionGroup::show, OptionKind::text, "A,B,...",
                       "Leave these out of a merge's picture; they are still measured", parse_hidden_channels,
                       [](const Settings& settings) {
                           return fmt::to_string(fmt::join(settings.display.hidden_channels, ","));
                       },
                       [](Settings& settings) { settings.display.hidden_channels.clear(); }}),
};

void check_combine_settings(const SettingsCheck& check, const Settings& settings) {
    const ProcessSettings& process = settings.process;
    check.within("ratio-floor", process.ratio_floor, -1e30, 1e30);
    check.expect(std::ranges::count(process.dark_files, "") == 0, "dark", "a file for every channel");
    check.expect(std::ranges::count(process.flat_files, "") == 0, "flat", "a file for every channel");
    for (const std::optional<double> offset : process.offsets) {
        check.expect(offset.has_value(), "offset", "a number for every channel");
        check.within("offset", offset, -1e30, 1e30);
    }
    for (const DisplayRange& range : settings.display.ranges)
        check.expect(range.limits.lo <= range.limits.hi, "range", "the lower limit first");
}

}  // namespace

extern const OptionSet combine_options{combine_option_table, check_combine_settings};

}  // namespace ringscope
