#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/analysis/colour_map.h"
#include "core/base/clock.h"
#include "core/frame/frame.h"
#include "core/frame/image.h"
#include "core/pipeline/devices.h"
#include "core/settings/settings.h"

namespace ringscope {

/// An image that is loaded once and never changes, so that its address identifies it.
using SharedImage = std::shared_ptr<const Image>;

using FrameVisitor = std::function<void(const ImageView& raw, const FrameStamp& stamp)>;

/// Frames of a file whose mean is a reference. They are read when needed and never held, and the address of
/// this object identifies them.
struct ReferenceFrames {
    std::int64_t first = 0;
    int count = 1;
    /// True for `frames:A-B`, which pass through the running average as they do when the source plays. The
    /// frames of another file are taken one by one.
    bool from_source = false;
    /// Visits the frames from number `from` to the last of these, each of the source's size. Throws Error,
    /// also when the program quits.
    std::function<void(std::int64_t from, const FrameVisitor& visit)> read;
    /// With `from_source`: visits the source's first frames, which make the motion template.
    std::function<void(int count, const FrameVisitor& visit)> read_start;
};

struct Reference {
    enum class Kind : std::uint8_t { lag, mean, first, image, frames };
    Kind kind = Kind::lag;
    int count = 1;
    SharedImage image;  ///< Kind::image: raw, of the source's size and of any type.
    std::shared_ptr<const ReferenceFrames> frames;  ///< Kind::frames
    bool operator==(const Reference&) const = default;

    ChosenStep step() const;
};

struct Motion {
    int max_shift_px = 20;
    int template_frames = 30;            ///< 0 with a template_image.
    SharedImage template_image;          ///< Raw, of the source's size and of any type.
    bool follows_first_channel = false;  ///< This channel is not matched, but moved by the first one's shift.
    bool operator==(const Motion&) const = default;
};

/// ProcessSettings with the defaults chosen, the files loaded and everything checked against the source.
struct Recipe {
    FrameFormat source;
    std::optional<Rect> crop;  ///< Inside the frame, or inside each channel.
    SharedImage dark;          ///< Of the source's size, any type.
    std::optional<double> offset;
    SharedImage flat;  ///< Of the source's size, any type.
    int bin = 1;       ///< No larger than the cropped frame.
    std::optional<ChosenStep> filter;
    int average = 1;
    Operation operation = Operation::none;
    Reference reference;  ///< Left at its default if the operation uses none.
    int window = 0;       ///< Odd for the spatial operations.
    std::optional<Motion> motion;
    std::optional<RoiMask> background;  ///< On the result's pixels.
    std::vector<Rect> channel_areas;    ///< As in SourceInfo, after any swap.
    Combination combination = Combination::merge;
    std::vector<double> channel_offsets;  ///< Empty, or one for each channel in place of `offset`.
    std::vector<ChannelShift> alignment;  ///< Empty, or one for each channel.
    double ratio_floor = 0;
    bool operator==(const Recipe&) const = default;

    int channel_count() const { return channel_areas.empty() ? 1 : static_cast<int>(channel_areas.size()); }
    bool merges() const { return channel_count() > 1 && combination == Combination::merge; }
    bool divides() const { return channel_count() > 1 && combination == Combination::ratio; }
    bool regresses() const { return channel_count() > 1 && combination == Combination::regress; }
    /// Where the crop of a channel lies in the frame.
    Rect cropped_area(int number = 0) const;
    /// One channel's way from the whole frame to the merge, the ratio or the regression.
    Recipe channel(int number) const;
    /// What follows for a ratio or a regression, from the results of the two channels.
    std::vector<ChosenStep> combining_steps() const;
    /// A frame with several channels goes to the device whole, and is cut up there.
    std::optional<Rect> uploaded_crop() const { return channel_count() == 1 ? crop : std::nullopt; }
    FrameFormat uploaded_format() const { return channel_count() == 1 ? cropped_format() : source; }

    /// Of one channel, like the result's.
    FrameFormat cropped_format() const { return {cropped_area().size(), source.pixel}; }
    bool corrects() const { return dark || offset || flat || !channel_offsets.empty(); }
    /// Whether frames are interpolated, which comes between the correction and the binning.
    bool moves_frames() const { return motion || !alignment.empty(); }
    /// N for a motion template that is made of the first N frames; otherwise 0.
    int template_frames() const { return motion ? motion->template_frames : 0; }
    /// Whether the reference is another file, which must be moved onto such a template as that grows.
    bool aligns_reference() const {
        return template_frames() > 0 &&
               (reference.image || (reference.frames && !reference.frames->from_source));
    }
    /// What a cropped frame goes through, in order. With several channels, were there only one.
    std::vector<ChosenStep> steps() const;
    /// Whether the result comes straight from raw frames, in their own type.
    bool keeps_type() const;
    FrameFormat result_format() const;
    /// How many frames before this one shape its result, a `first:N` baseline aside.
    int frames_of_history() const;
    /// N for a `first:N` reference that the operation uses; otherwise 0.
    int baseline_frames() const;
    /// The recipe that makes this one's reference from its image or frames, as a `first:N` baseline in
    /// floats.
    Recipe for_reference() const;
};

/// Everything that a pipeline needs to know.
struct Job {
    Recipe recipe;
    DisplaySettings display;
    ColourMap colours = grey_map();  ///< `display.lut`, loaded, before gamma.
    std::vector<RoiMask> masks;      ///< On the result's pixels.
    TransferSettings transfer;
    RouteGoal goal = RouteGoal::latency;
    int capture_slots = 3;  ///< Slots that may be with the source or queued, beside those in flight.
    /// The shortest time between two passes for `follow`. Zero, for files, makes it every frame.
    Seconds follow_interval{};
    std::vector<ColourMap> merged_colours;  ///< In a merge, each channel's, in place of `colours`.
    bool operator==(const Job&) const = default;
};

}  // namespace ringscope
