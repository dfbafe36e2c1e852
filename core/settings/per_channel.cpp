#include "core/settings/per_channel.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/settings/merged_channels.h"

namespace ringscope {
namespace {

/// The first two can be told apart with every common kind of colour blindness, and add up to white.
constexpr std::array<std::string_view, max_channels> merge_luts{"green", "magenta", "cyan", "yellow"};

template <typename Value>
void take_channels_value(std::vector<Value>& list, int channel, Value& into) {
    if (channel < std::ssize(list)) into = list[channel];
    list.clear();
}

/// Returns what the ordinary member, which is `given_once`, is to be.
template <typename Value>
Value set_channels_value(std::vector<Value>& list, const Value& given_once, int channels, int channel,
                         const Value& value) {
    if (channels == 1) {
        list.clear();
        return value;
    }
    list.resize(channels, given_once);
    list.at(channel) = value;
    return list.back();
}

void check_value_count(std::string_view option, std::size_t values, int channels) {
    if (values == 0 || std::cmp_equal(values, channels)) return;
    throw UsageError(fmt::format("--{} is given {} times for {} channels. Give it once, or once for each.",
                                 option, values, channels));
}

void check_regression(const Settings& settings) {
    using Kind = ReferenceSettings::Kind;
    const ProcessSettings& process = settings.process;
    const Kind reference = process.reference ? process.reference->kind : Kind::first;
    if (info_of(process.operation).trace != TraceRule::relative_change ||
        (reference != Kind::first && reference != Kind::frames)) {
        throw UsageError(
            "A regression is fitted to the dF/F of a baseline. Set --op to dff, and --reference to first:N "
            "or "
            "frames:A-B.");
    }
}

void check_alignment_count(const std::optional<Alignment>& alignment, int channels) {
    const auto shifts = alignment ? std::ssize(alignment->typed) : 0;
    if (shifts <= 1 || shifts == channels - 1) return;
    throw UsageError(fmt::format(
        "--align has {} shifts for {} channels. Give one DX,DY, or one for each channel after the first.",
        shifts, channels));
}

}  // namespace

ProcessSettings of_channel(ProcessSettings process, int channel) {
    take_channels_value(process.dark_files, channel, process.dark_file);
    take_channels_value(process.offsets, channel, process.offset);
    take_channels_value(process.flat_files, channel, process.flat_file);
    return process;
}

DisplaySettings of_channel(DisplaySettings display, int channel) {
    DisplayRange range{display.range_mode, display.range};
    take_channels_value(display.ranges, channel, range);
    display.range_mode = range.mode;
    display.range = range.limits;
    take_channels_value(display.luts, channel, display.lut);
    return display;
}

DisplaySettings display_of(const Settings& settings, int channel) {
    DisplaySettings display = settings.display;
    if (merged_channels(settings) > 1) return of_channel(std::move(display), channel);
    display.ranges.clear();
    display.luts.clear();
    return display;
}

std::string_view default_lut_of(const Settings& settings, int channel) {
    if (merged_channels(settings) > 1) return merge_luts.at(channel);
    if (info_of(settings.process.operation).is_signed) return "diverging";
    if (settings.source.channel_count() == 1) return "grey";
    // Dimming needs a map with no black in it. Without dimming, viridis is too like the teal of NaN.
    return settings.display.ratio_brightness ? "viridis" : "inferno";
}

ColourMap colours_of(const Settings& settings, int channel) {
    const std::string lut = display_of(settings, channel).lut;
    return load_colour_map(lut.empty() ? std::string(default_lut_of(settings, channel)) : lut);
}

bool contrast_follows(const Settings& settings) {
    for (int channel = 0; channel < merged_channels(settings); ++channel) {
        if (display_of(settings, channel).range_mode == RangeMode::follow) return true;
    }
    return false;
}

std::string result_symbol(const Settings& settings) {
    std::string symbol(info_of(settings.process.operation).symbol);
    if (settings.source.channel_count() == 1 || merged_channels(settings) > 1) return symbol;
    if (settings.process.combination == Combination::regress) return symbol + ", regressed";
    std::ranges::replace(symbol, 'F', 'R');
    return symbol.empty() ? "Ratio" : symbol;
}

void set_range_of(Settings& settings, int channel, const DisplayRange& range) {
    DisplaySettings& display = settings.display;
    const DisplayRange last = set_channels_value(display.ranges, {display.range_mode, display.range},
                                                 merged_channels(settings), channel, range);
    display.range_mode = last.mode;
    display.range = last.limits;
}

void set_lut_of(Settings& settings, int channel, const std::string& lut) {
    DisplaySettings& display = settings.display;
    display.lut = set_channels_value(display.luts, display.lut, merged_channels(settings), channel, lut);
}

std::vector<std::string> files_of_channels(const ProcessSettings& process, const DisplaySettings& display) {
    std::vector<std::string> files;
    for (const auto* list : {&process.dark_files, &process.flat_files, &display.luts})
        files.insert(files.end(), list->begin(), list->end());
    return files;
}

void forget_channels(Settings& settings) {
    ProcessSettings& process = settings.process;
    DisplaySettings& display = settings.display;
    const auto forget = [](auto& list, auto&... last) {
        if (!list.empty()) ((last = {}), ...);
        list.clear();
    };
    forget(process.dark_files, process.dark_file);
    forget(process.offsets, process.offset);
    forget(process.flat_files, process.flat_file);
    forget(display.ranges, display.range_mode, display.range);
    forget(display.luts, display.lut);
    process.combination = Combination::merge;
    process.channel_swap = 0;
    process.alignment.reset();
    process.ratio_floor.reset();
    display.hidden_channels.clear();
    display.ratio_brightness = false;
}

void check_channel_count(const Settings& settings, int channels) {
    const ProcessSettings& process = settings.process;
    if (process.combination != Combination::merge && channels != 2) {
        throw UsageError(
            fmt::format("A {} needs two channels, and there {}. Choose two with --channels or --pair, or "
                        "change --combine.",
                        process.combination == Combination::ratio ? "ratio" : "regression",
                        channels == 1 ? "is one" : fmt::format("are {}", channels)));
    }
    if (channels == 1 && process.alignment)
        throw UsageError("--align needs several channels. Choose them with --channels or --pair.");
    if (process.channel_swap >= channels) {
        throw UsageError(fmt::format("--swap-channels {} needs at least {} channels.", process.channel_swap,
                                     process.channel_swap + 1));
    }
    if (channels == 1) return;
    if (process.combination == Combination::regress) check_regression(settings);
    check_alignment_count(process.alignment, channels);
    check_value_count("dark", process.dark_files.size(), channels);
    check_value_count("offset", process.offsets.size(), channels);
    check_value_count("flat", process.flat_files.size(), channels);
    check_value_count("range", settings.display.ranges.size(), channels);
    check_value_count("lut", settings.display.luts.size(), channels);
    if (const std::set<int>& hidden = settings.display.hidden_channels;
        hidden.lower_bound(channels) != hidden.end()) {
        throw UsageError(fmt::format("--hide-channels names channel {}, and the last of these is {}.",
                                     *hidden.rbegin(), channels - 1));
    }
}

std::string text_of(const Alignment& alignment) {
    std::string text;
    for (const ChannelShift& shift : alignment.typed)
        text += fmt::format("{}{},{}", text.empty() ? "" : ",", shift.dx, shift.dy);
    return text.empty() ? "auto" : text;
}

}  // namespace ringscope
