#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/frame/format.h"
#include "core/rois/roi.h"
#include "core/settings/choices.h"

namespace ringscope {

constexpr int max_channels = 4;

/// How a source's frames hold several channels.
struct ChannelLayout {
    enum class Kind : std::uint8_t { listed, interleaved, left_right, top_bottom };
    Kind kind = Kind::listed;
    int count = 2;
    std::vector<int> listed;  ///< Kind::listed: `count` of a file's channels.
    bool operator==(const ChannelLayout&) const = default;
};

/// What to open. An empty value leaves the choice to the source.
struct SourceSettings {
    std::string location = "demo";
    std::optional<Size> size;
    std::optional<PixelFormat> format;
    std::optional<double> fps;  ///< 0 lets the demo run unpaced.
    std::optional<double> exposure_ms;
    std::optional<double> gain;
    std::optional<int> channel;
    std::optional<int> position;
    std::optional<int> plane;
    std::optional<std::int64_t> frames;  ///< Stop after this many.
    std::optional<double> pixel_size_um;
    std::optional<double> frame_interval_s;
    std::optional<YuvRange> yuv_range;
    std::optional<CaptureRoute> capture;  ///< How a V4L2 camera's frames are taken from its driver.
    std::optional<ChannelLayout> channels;
    std::string pair;        ///< A second file, which is the second channel.
    bool for_batch = false;  ///< No option: a stream with no window sets it in the copy that it opens.
    bool operator==(const SourceSettings&) const = default;

    int channel_count() const { return channels ? channels->count : pair.empty() ? 1 : 2; }
};

struct ReferenceSettings {
    enum class Kind : std::uint8_t { lag, mean, first, frames, file };
    Kind kind = Kind::lag;
    int count = 1;                 ///< lag, mean and first. `previous` is lag:1.
    std::int64_t first_frame = 0;  ///< frames
    std::int64_t last_frame = 0;   ///< frames, inclusive
    std::string file;              ///< file
    bool operator==(const ReferenceSettings&) const = default;
};

enum class MotionModel : std::uint8_t { none, rigid };

/// What frames are matched against: an image file, or else the mean of the first frames.
struct MotionTemplate {
    int first_frames = 30;
    std::string file;
    bool operator==(const MotionTemplate&) const = default;
};

struct MotionSettings {
    MotionModel model = MotionModel::none;
    std::optional<int> max_shift_px;
    std::optional<MotionTemplate> match_to;
    bool operator==(const MotionSettings&) const = default;
};

enum class Combination : std::uint8_t { merge, ratio, regress };

/// How far a channel is moved, in the source's pixels, +x right and +y down.
struct ChannelShift {
    double dx = 0;
    double dy = 0;
    bool operator==(const ChannelShift&) const = default;
};

/// What moves the later channels onto the first.
struct Alignment {
    std::vector<ChannelShift> typed;  ///< One for them all, or one each. Empty: they are measured.
    bool operator==(const Alignment&) const = default;
};

/// What decides the result's values.
struct ProcessSettings {
    std::optional<Rect> crop;
    std::string dark_file;
    std::optional<double> offset;  ///< A number in place of a dark frame.
    std::string flat_file;
    int bin = 1;
    int average = 1;
    Operation operation = Operation::none;
    std::optional<ReferenceSettings> reference;  ///< Empty: the operation's default.
    std::optional<int> window;                   ///< Empty: the operation's default.
    std::optional<ChosenStep> filter;            ///< One of `filters`.
    MotionSettings motion;
    std::string background;  ///< The name of the ROI whose mean is subtracted from every pixel.
    bool skip_repeats = false;
    Combination combination = Combination::merge;  ///< Of several channels.
    int channel_swap = 0;  ///< Each channel takes the pixels of the one this many after it, in a circle.
    std::optional<Alignment> alignment;
    std::optional<double> ratio_floor;
    // Empty, or a value for each channel: see per_channel.h.
    std::vector<std::string> dark_files;
    std::vector<std::optional<double>> offsets;
    std::vector<std::string> flat_files;
    bool operator==(const ProcessSettings&) const = default;
};

/// F0 from a trace's own values.
struct TraceBaseline {
    enum class Kind : std::uint8_t {
        percentile,  ///< Of this frame and those before it.
        centred,     ///< A percentile of the frames on both sides.
        first,       ///< The mean of the first frames.
    };
    static constexpr int most_frames = 1'000'000;

    Kind kind = Kind::percentile;
    double percentile = 10;
    int frames = 300;
    bool operator==(const TraceBaseline&) const = default;
};

/// What makes traces and events of ROI means. None of it changes a pixel.
struct TraceSettings {
    std::optional<double> neuropil;
    std::optional<TraceBaseline> baseline;
    std::optional<double> event_threshold;
    bool operator==(const TraceSettings&) const = default;
};

/// When an ROI's trace calls for a stimulus. Where that is sent is no setting, so that no file can arm an
/// output.
struct TriggerSettings {
    struct Rule {
        std::string roi;
        bool rising = true;
        double threshold = 0;
        bool operator==(const Rule&) const = default;
    };
    std::optional<Rule> rule;
    std::optional<double> hysteresis;
    std::optional<double> refractory_s;
    bool operator==(const TriggerSettings&) const = default;
};

struct DisplayRange {
    RangeMode mode = RangeMode::automatic;
    Range limits;  ///< RangeMode::fixed
    bool operator==(const DisplayRange&) const = default;
};

/// How the result is shown. None of it changes a value.
struct DisplaySettings {
    RangeMode range_mode = RangeMode::automatic;
    Range range;  ///< RangeMode::fixed
    double gamma = 1;
    std::string lut;  ///< A built-in name or a file. Empty: grey, or diverging for a signed result.
    ThresholdMode threshold_mode = ThresholdMode::off;
    Range threshold;                       ///< ThresholdMode::fixed
    std::optional<Range> histogram_range;  ///< Empty: the sensor's range, or like `auto` for floats.
    bool zoom_histogram = false;           ///< With no histogram_range, the bins follow the data.
    bool mark_saturated = false;
    bool side_by_side = false;
    std::optional<int> saturation;  ///< Raw values from here up are saturated. Empty: the format's largest.
    // Empty, or a value for each channel: see per_channel.h.
    std::vector<DisplayRange> ranges;
    std::vector<std::string> luts;
    std::set<int> hidden_channels;  ///< Left out of a merge's picture, and still measured.
    bool ratio_brightness = false;  ///< A ratio's colours are dimmed where the sum of its channels is low.
    bool operator==(const DisplaySettings&) const = default;
};

/// How pixels travel. None of it changes a pixel.
struct TransferSettings {
    std::string device = "auto";  ///< "auto", an index, or part of a name.
    Strategy upload = Strategy::automatic;
    Strategy output = Strategy::automatic;
    CropCopy crop_copy = CropCopy::automatic;
    KernelForm kernels = KernelForm::fused;
    bool operator==(const TransferSettings&) const = default;
};

/// What a figure shows under its ROIs: whichever projection shows the tissue, or one of the result.
enum class FigureImage : std::uint8_t { tissue, mean, max, std, correlation };

/// What is drawn onto snapshots and movies.
struct FrameAnnotations {
    bool scale_bar = false;
    bool colour_bar = false;
    bool time = false;
    bool operator==(const FrameAnnotations&) const = default;
};

/// How saved pictures look. None of it changes the view or a number.
struct PictureSettings {
    FrameAnnotations annotations;
    FigureImage figure_image = FigureImage::tissue;
    std::vector<int> figure_rois;  ///< The numbers, from 1 and in order, of those with a trace. Empty: all.
    bool operator==(const PictureSettings&) const = default;
};

struct Replay;

/// The one value that the panels, the command line and presets share.
struct Settings {
    SourceSettings source;
    ProcessSettings process;
    DisplaySettings display;
    TransferSettings transfer;
    std::vector<Roi> rois;
    /// With a recording that is opened as recorded: its changes, each at its frame. The processing, the
    /// display and the ROIs above are then those of one of its frames. See core/replay/replay.h.
    std::shared_ptr<const Replay> replay;
    TraceSettings traces;
    TriggerSettings trigger;
    PictureSettings pictures;
    bool operator==(const Settings&) const = default;
};

}  // namespace ringscope
