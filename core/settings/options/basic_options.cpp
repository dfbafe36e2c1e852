#include <algorithm>

#include "core/rois/roi_file.h"
#include "core/settings/option_set.h"
#include "core/settings/per_channel_option.h"

namespace ringscope {
namespace {

template <auto Member>
constexpr Option source_option(std::string_view name, std::string_view syntax, std::string_view help) {
    return member_option<&Settings::source, Member>(OptionGroup::source, name, syntax, help);
}

template <auto Member>
constexpr Option correct_option(std::string_view name, std::string_view syntax, std::string_view help) {
    return member_option<&Settings::process, Member>(OptionGroup::correct, name, syntax, help);
}

template <auto Member>
constexpr Option operate_option(std::string_view name, std::string_view syntax, std::string_view help) {
    return member_option<&Settings::process, Member>(OptionGroup::operate, name, syntax, help);
}

template <auto Member>
constexpr Option show_option(std::string_view name, std::string_view syntax, std::string_view help) {
    return member_option<&Settings::display, Member>(OptionGroup::show, name, syntax, help);
}

template <auto Member>
constexpr Option transfer_option(std::string_view name, std::string_view syntax, std::string_view help) {
    return member_option<&Settings::transfer, Member>(OptionGroup::transfer, name, syntax, help);
}

constexpr auto range_words =
    std::to_array<Choice<RangeMode>>({{RangeMode::automatic, "auto"}, {RangeMode::follow, "follow"}});
constexpr auto threshold_words =
    std::to_array<Choice<ThresholdMode>>({{ThresholdMode::off, "off"}, {ThresholdMode::otsu, "otsu"}});

/// An option that is either a pair of limits or one of two words, the first of which is its default.
template <const auto& Words, auto Mode, auto Limits>
constexpr Option limits_option(std::string_view name, std::string_view syntax, std::string_view help) {
    using ModeType = decltype(Words[0].value);
    return {name,
            OptionGroup::show,
            OptionKind::text,
            syntax,
            help,
            [](std::string_view text, Settings& settings) {
                const auto* word = std::ranges::find(Words, text, &Choice<ModeType>::name);
                settings.display.*Limits = {};
                settings.display.*Mode = word == Words.end() ? ModeType::fixed : word->value;
                if (word == Words.end()) parse_value(text, settings.display.*Limits);
            },
            [](const Settings& settings) {
                if (settings.display.*Mode == ModeType::fixed) return value_text(settings.display.*Limits);
                return std::string(name_in(Words, settings.display.*Mode));
            },
            [](Settings& settings) {
                settings.display.*Mode = Words[0].value;
                settings.display.*Limits = {};
            }};
}

/// "NAME:SYMBOL" for each filter, with bars between them and a zero at the end.
constexpr auto filter_syntax = [] {
    std::array<char, 32 * filters.size()> text{};
    std::size_t length = 0;
    const auto append = [&](std::string_view part) {
        for (const char letter : part) text.at(length++) = letter;
    };
    for (const StepInfo& filter : filters) {
        if (length > 0) append("|");
        append(filter.name);
        append(":");
        append(filter.parameter->symbol);
    }
    return text;
}();

constexpr Option one_dark_option =
    correct_option<&ProcessSettings::dark_file>("dark", "FILE", "Dark frame; a stack gives its mean");
constexpr Option one_offset_option =
    correct_option<&ProcessSettings::offset>("offset", "N", "A number to subtract in place of a dark frame");
constexpr Option one_flat_option =
    correct_option<&ProcessSettings::flat_file>("flat", "FILE", "Flat field; a stack gives its mean");
constexpr Option one_range_option =
    limits_option<range_words, &DisplaySettings::range_mode, &DisplaySettings::range>(
        "range", "auto|follow|MIN:MAX", "The values at the two ends of the colour map");
constexpr Option one_lut_option = show_option<&DisplaySettings::lut>(
    "lut", "NAME|FILE",
    "grey, inverted, a colour such as green, fire, viridis, inferno, diverging or a .lut file");

struct ListedRange {
    static DisplayRange get(const Settings& settings) {
        return {settings.display.range_mode, settings.display.range};
    }
    static void set(Settings& settings, const DisplayRange& range) {
        settings.display.range_mode = range.mode;
        settings.display.range = range.limits;
    }
    static auto& list(auto& settings) { return settings.display.ranges; }
};

constexpr std::array basic_option_table{
    source_option<&SourceSettings::location>("source", "SOURCE", "What to open"),
    source_option<&SourceSettings::size>("size", "WxH", "Frame size of a camera or the demo"),
    source_option<&SourceSettings::format>("format", "NAME",
                                           "mono8, mono10, mono12, mono14, mono16, int16, rgb8 or float32"),
    source_option<&SourceSettings::fps>("fps", "N", "Frame rate of a camera or the demo; 0 unpaces the demo"),
    source_option<&SourceSettings::exposure_ms>("exposure", "MS", "The camera's exposure time"),
    source_option<&SourceSettings::gain>("gain", "N", "The camera's gain"),
    saved_only_if_set(source_option<&SourceSettings::yuv_range>(
        "yuv-range", "NAME", "A camera's YUV values: auto, limited (16 to 235) or full (0 to 255)")),
    saved_only_if_set(source_option<&SourceSettings::capture>(
        "capture", "NAME", "How a V4L2 camera is read: auto, opencv or direct")),
    source_option<&SourceSettings::channel>("channel", "N", "Channel of a file, from 0"),
    source_option<&SourceSettings::position>("position", "N", "Stage position of a file, from 0"),
    saved_only_if_set(source_option<&SourceSettings::plane>("plane", "N", "Focal plane of a file, from 0")),
    source_option<&SourceSettings::frames>("frames", "N", "Stop after this many frames"),
    source_option<&SourceSettings::pixel_size_um>("pixel-size", "UM", "Width of a pixel in micrometres"),
    source_option<&SourceSettings::frame_interval_s>("frame-interval", "SECONDS", "Time between frames"),

    correct_option<&ProcessSettings::crop>("crop", "X,Y,W,H", "Process only this part of the frame"),
    per_channel_option<one_dark_option, ListedMember<&Settings::process, &ProcessSettings::dark_file,
                                                     &ProcessSettings::dark_files>>(),
    per_channel_option<one_offset_option, ListedMember<&Settings::process, &ProcessSettings::offset,
                                                       &ProcessSettings::offsets>>(),
    per_channel_option<one_flat_option, ListedMember<&Settings::process, &ProcessSettings::flat_file,
                                                     &ProcessSettings::flat_files>>(),
    correct_option<&ProcessSettings::bin>("bin", "N", "Mean of N x N blocks of pixels"),
    saved_only_if_set(correct_option<&ProcessSettings::filter>("filter", filter_syntax.data(),
                                                               "Smooth each frame, after binning; or none")),
    correct_option<&ProcessSettings::average>("average", "N", "Running mean of N frames"),

    operate_option<&ProcessSettings::operation>("op", "NAME",
                                                "none, diff, subtract, dff, speckle, speckle-time or flow"),
    operate_option<&ProcessSettings::reference>("reference", "REFERENCE",
                                                "previous, lag:N, mean:N, first:N, frames:A-B or a file"),
    operate_option<&ProcessSettings::window>("window", "N",
                                             "Pixels across for speckle and flow, frames for speckle-time"),

    per_channel_option<one_range_option, ListedRange>(),
    show_option<&DisplaySettings::gamma>("gamma", "G", "Below 1 brightens dim values"),
    per_channel_option<one_lut_option,
                       ListedMember<&Settings::display, &DisplaySettings::lut, &DisplaySettings::luts>>(),
    limits_option<threshold_words, &DisplaySettings::threshold_mode, &DisplaySettings::threshold>(
        "threshold", "LO:HI|otsu", "Tint these values red"),
    show_option<&DisplaySettings::histogram_range>("histogram-range", "LO:HI",
                                                   "The values that the 256 bins span"),
    show_option<&DisplaySettings::zoom_histogram>("zoom-histogram", "", "Fit the bins to the data"),
    show_option<&DisplaySettings::mark_saturated>("mark-saturated", "", "Colour saturated pixels"),
    saved_only_if_set(show_option<&DisplaySettings::saturation>(
        "saturation", "N", "Raw values from N up are saturated; by default the format's largest")),
    show_option<&DisplaySettings::side_by_side>("side-by-side", "", "Show the raw frame beside the result"),
    Option{"rois", OptionGroup::show, OptionKind::text, "FILE", "ImageJ .roi or RoiSet.zip",
           [](std::string_view text, Settings& settings) {
               std::vector<std::string> left_out;  // load_preset and the command line tell the user of them.
               settings.rois = load_rois(text, &left_out);
           },
           [](const Settings&) { return std::string(); }, [](Settings& settings) { settings.rois.clear(); }},

    transfer_option<&TransferSettings::device>("device", "auto|N|NAME",
                                               "OpenCL device, as `devices` lists it"),
    transfer_option<&TransferSettings::upload>("upload", "NAME",
                                               "auto, copy, pinned, mapped, zero-copy or direct"),
    transfer_option<&TransferSettings::output>("output", "NAME",
                                               "auto, copy, pinned, mapped, zero-copy, direct or gl"),
    transfer_option<&TransferSettings::crop_copy>("crop-copy", "NAME", "auto, rect or pack"),
    transfer_option<&TransferSettings::kernels>("kernels", "NAME", "fused, or separate to time each step"),
};

}  // namespace

void check_basic_settings(const SettingsCheck& check, const Settings& settings);

extern const OptionSet basic_options{basic_option_table, check_basic_settings};

}  // namespace ringscope
