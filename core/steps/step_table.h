#pragma once

// Every step that a frame can go through. Recipe::steps() puts them in order.

#include <array>

#include "core/frame/geometry.h"
#include "core/steps/step_info.h"

namespace ringscope {

/// The longest that any step may look back.
constexpr int max_history_frames = 4096;
constexpr int max_bin = 64;

// The entries are packed, so that a whole table fits on a screen.
// clang-format off

/// Turns raw pixels into floats, and applies the dark, the flat and the binning on the way.
inline constexpr StepInfo correct_step{.name = "correct"};

/// Measures how far the frame has moved from the template.
inline constexpr StepInfo match_step{.name = "match"};
/// Moves it back.
inline constexpr StepInfo warp_step{.name = "warp"};
/// The binning, where the frame must be moved before it.
inline constexpr StepInfo bin_step{.name = "bin"};

inline constexpr Parameter bin_side{.least = 1, .most = max_bin, .usual = 1, .unit = "pixels", .title = "Bin",
    .help = "Averages square blocks of pixels: less noise, less detail"};

/// Subtracts the mean of Recipe::background.
inline constexpr StepInfo background_step{.name = "background"};

/// What `--filter NAME:VALUE` chooses among.
inline constexpr std::array filters{
    StepInfo{.name = "gaussian",
             .title = "Gaussian",
             .help = "Smooths noise, and edges with it",
             .parameter = Parameter{.kind = Parameter::Kind::real,
                                    .least = 0.1,
                                    .most = 50,
                                    .usual = 1,
                                    .symbol = "S",
                                    .unit = "pixels",
                                    .title = "Sigma",
                                    .help = "The standard deviation of the blur, in pixels after binning"}},
    StepInfo{.name = "median",
             .title = "Median",
             .help = "Removes hot pixels and specks, and keeps edges sharp",
             .parameter = Parameter{.kind = Parameter::Kind::odd,
                                    .least = 3,
                                    .most = 5,
                                    .usual = 3,
                                    .symbol = "W",
                                    .unit = "pixels",
                                    .title = "Width",
                                    .help = "The side of the square whose median is taken"}},
};

inline constexpr StepInfo average_step{.name = "average", .parameter = Parameter{.least = 1,
    .most = max_history_frames, .usual = 1, .unit = "frames", .title = "Average",
    .help = "A running average of the last frames: less noise, slower response"},
    .frames_of_history = [](int frames) { return frames - 1; }};

// What makes one image of two channels.
inline constexpr StepInfo ratio_step{.name = "ratio"};
inline constexpr StepInfo regress_step{.name = "regress"};

// Each of these finds the reference for an operation that uses one.

inline constexpr Parameter reference_length{.least = 1, .most = max_history_frames, .usual = 30,
    .unit = "frames", .title = "Frames", .help = "The frames that make the reference"};
inline constexpr StepInfo lag_reference{.name = "lag", .title = "An earlier frame",
    .help = "The frame 1 or more before this one", .parameter = reference_length,
    .result = ResultType::unchanged, .frames_of_history = [](int frames) { return frames; }};
inline constexpr StepInfo mean_reference{.name = "mean", .title = "Mean of recent frames",
    .help = "A moving baseline, which follows bleaching", .parameter = reference_length,
    .frames_of_history = [](int frames) { return frames; }};
inline constexpr StepInfo first_reference{.name = "first", .title = "Mean of first frames",
    .help = "A fixed baseline, from the start or from \"Set baseline\"", .parameter = reference_length};
/// A file or `frames:A-B`, read before the first frame.
inline constexpr StepInfo image_reference{.name = "image", .result = ResultType::unchanged};
/// A file, which is moved onto a motion template that is still to be made.
inline constexpr StepInfo aligned_reference{.name = "aligned-image"};

enum class Operation : std::uint8_t { none, diff, subtract, dff, speckle, speckle_time, flow };

/// How an ROI's trace comes from its pixels.
enum class TraceRule : std::uint8_t {
    mean,             ///< The mean of the result.
    relative_change,  ///< (mean f - mean ref) / mean ref.
    reciprocal,       ///< 1 / the mean of the values whose reciprocal the result is.
};

/// What is known about an operation beyond what is known about every step.
struct OperationTraits {
    Operation value = Operation::none;
    bool transforms = true;  ///< Its result is something other than the frame that it takes in.
    bool uses_reference = false;
    bool prefers_baseline = false;     ///< Its default reference is `first:N` rather than `previous`.
    bool needs_speckle = false;        ///< It measures the grain that binning or a filter would smooth.
    bool compares_brightness = true;   ///< A camera's automatic exposure would pass for a signal.
    bool averages_afterwards = false;  ///< The running average follows it instead of preceding it.
    bool is_signed = false;            ///< Shown symmetric about 0, with the diverging map.
    TraceRule trace = TraceRule::mean;
    /// The display's range until the result gives one, from the range of the sensor.
    Range (*resting_range)(Range sensor) = [](Range) { return Range{0, 1}; };
    std::string_view symbol;                          ///< On the colour bar.
    std::string_view axis_label;                      ///< On plots.
    std::string_view measures;                        ///< What it measures in the sample, if that is known.
    std::string_view bias;                            ///< What a dark level, or smoothing, does to it.
    std::string_view remark;                          ///< Shown below the image.
    std::string_view nan_meaning = "no value (NaN)";  ///< Explains the colour of such pixels.
};

struct OperationInfo : StepInfo, OperationTraits {
    /// The parameter of an operation is its `--window`. 0 if it has none.
    int default_window = parameter ? static_cast<int>(parameter->usual) : 0;
};

inline constexpr Parameter spatial_window{.kind = Parameter::Kind::odd, .least = 3, .most = 63, .usual = 7,
    .unit = "pixels", .title = "Window",
    .help = "The side of the square in which contrast is measured. Larger is smoother"};
inline constexpr Parameter temporal_window{.least = 2, .most = max_history_frames, .usual = 25,
    .unit = "frames", .title = "Window",
    .help = "How many frames the contrast is measured over. More is smoother"};

/// In the order of the enumeration.
inline constexpr std::array operations{
    OperationInfo{{.name = "none", .title = "None", .help = "The image as it is",
        .result = ResultType::unchanged},
        {.value = Operation::none, .transforms = false, .compares_brightness = false,
        .resting_range = [](Range sensor) { return sensor; }, .axis_label = "Intensity"}},
    OperationInfo{{.name = "diff", .title = "Difference",
        .help = "How much each pixel differs from the reference: what moves lights up",
        .result = ResultType::magnitude},
        {.value = Operation::diff, .uses_reference = true, .compares_brightness = false,
        .resting_range = [](Range sensor) { return Range{0, sensor.hi - sensor.lo}; }, .symbol = "|ΔF|",
        .axis_label = "Difference"}},
    OperationInfo{{.name = "subtract", .title = "Subtract",
        .help = "The image minus the reference, with its sign"},
        {.value = Operation::subtract, .uses_reference = true, .is_signed = true,
        .resting_range = [](Range sensor) { return Range{sensor.lo - sensor.hi, sensor.hi - sensor.lo}; },
        .symbol = "ΔF", .axis_label = "Change"}},
    OperationInfo{{.name = "dff", .title = "ΔF/F",
        .help = "The change in fluorescence as a fraction of the baseline"},
        {.value = Operation::dff, .uses_reference = true, .prefers_baseline = true,
        .is_signed = true, .trace = TraceRule::relative_change,
        .resting_range = [](Range) { return Range{-1, 1}; }, .symbol = "ΔF/F", .axis_label = "ΔF/F",
        .measures = "fluorescence", .bias = "dF/F reads too low",
        .nan_meaning = "no value, as the baseline is 0 or less"}},
    // Averaged raw speckle would look like flow, so these three average K squared instead.
    OperationInfo{{.name = "speckle", .title = "Speckle contrast",
        .help = "Laser speckle contrast around each pixel: low where blood flows",
        .parameter = spatial_window},
        {.value = Operation::speckle, .needs_speckle = true, .averages_afterwards = true, .symbol = "K",
        .axis_label = "Contrast K", .measures = "blood flow", .bias = "the contrast reads too low"}},
    OperationInfo{{.name = "speckle-time", .title = "Speckle contrast over time",
        .help = "Speckle contrast of each pixel over time: sharper, and slower", .parameter = temporal_window,
        .frames_of_history = [](int frames) { return frames - 1; }},
        {.value = Operation::speckle_time, .needs_speckle = true, .averages_afterwards = true, .symbol = "K",
        .axis_label = "Contrast K", .measures = "blood flow", .bias = "the contrast reads too low"}},
    OperationInfo{{.name = "flow", .title = "Flow (relative)",
        .help = "1/K² of the speckle contrast K: high where blood flows. Not a speed",
        .parameter = spatial_window},
        {.value = Operation::flow, .needs_speckle = true, .averages_afterwards = true,
        .trace = TraceRule::reciprocal, .symbol = "1/K²", .axis_label = "Flow (relative)",
        .measures = "blood flow", .bias = "the flow reads too high", .remark = "Flow is relative (1/K²), not a speed"}},
};

// clang-format on

constexpr const OperationInfo& info_of(Operation operation) {
    return operations.at(static_cast<std::size_t>(operation));
}

constexpr std::string_view name_of(Operation operation) {
    return info_of(operation).name;
}

}  // namespace ringscope
