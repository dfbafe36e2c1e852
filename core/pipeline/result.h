#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/frame/frame.h"
#include "core/frame/image.h"
#include "core/settings/choices.h"
#include "core/timing/stage_times.h"
#include "core/timing/timing_summary.h"

namespace ringscope {

/// The rendered image: R, G, B bytes, rows top to bottom with no padding.
struct Picture {
    struct Plane {
        Size size;
        std::size_t offset_bytes = 0;
    };
    Plane result;
    std::optional<Plane> raw;  ///< With `side_by_side`: the cropped raw frame.

    /// Holds the memory, or the GL buffer, until it is dropped.
    FrameLease lease;
    /// With Strategy::gl, the GL buffer object that holds the planes; the lease then has no bytes. Bind it
    /// as GL_PIXEL_UNPACK_BUFFER, and let GL finish reading it before the lease is dropped.
    std::optional<std::uint32_t> gl_buffer;

    /// Only without a gl_buffer.
    ImageView view(const Plane& plane) const {
        const FrameFormat format{plane.size, {PixelType::rgb8, 8}};
        return {format, lease.bytes().subspan(plane.offset_bytes, format.bytes())};
    }
};

struct Histogram {
    Range range;
    std::array<std::uint32_t, 256> bins{};
    std::uint32_t below = 0;  ///< With minus infinity.
    std::uint32_t above = 0;  ///< With plus infinity.
    std::uint32_t nan = 0;
    bool operator==(const Histogram&) const = default;
};

/// Of the finite values of one channel of the result.
struct Statistics {
    std::optional<double> min;  ///< Empty, like max and mean, if no value is finite.
    std::optional<double> max;
    std::optional<double> mean;
    std::optional<double> std;               ///< Sample (n - 1); 0 for a single value.
    std::optional<std::uint32_t> saturated;  ///< Raw values at the sensor's maximum. Floats have none.
    std::uint32_t not_finite = 0;
    bool operator==(const Statistics&) const = default;
};

struct ChannelSummary {
    Statistics statistics;
    Histogram histogram;
    bool operator==(const ChannelSummary&) const = default;
};

struct RoiMeans {
    std::optional<double> result;  ///< The trace. Empty with no usable pixel, or no baseline yet.
    std::optional<double> raw;  ///< Of what the operation took in: corrected, binned, filtered and averaged.
    std::optional<double> neuropil;  ///< As `raw`, over the ring around the ROI. Only with `--neuropil`.
    // For a trace that is relative to a baseline, the F and the F0 that `result` comes from. While there is a
    // signal and no baseline, the baseline is not complete yet.
    std::optional<double> signal;
    std::optional<double> baseline;
    bool operator==(const RoiMeans&) const = default;
};

/// How far the scene has moved from the template, in the source's pixels, +x right and +y down.
struct Shift {
    double dx = 0;
    double dy = 0;
    std::optional<double> score;  ///< The normalised correlation. Empty if the frame could not be matched.
    bool at_limit = false;        ///< An axis was clamped to the search limit.
    bool operator==(const Shift&) const = default;
};

/// True values at one pixel of the result.
struct ProbeValue {
    Point at;
    std::array<float, 3> result{};  ///< Only the first, unless the result is rgb8.
    float raw = 0;                  ///< What the operation took in; for rgb8 the channels' mean.
    /// With several channels, a value for each: its result in a merge, where the members above are the first
    /// channel's, and otherwise what went into the ratio or the regression.
    std::vector<float> channels;
};

/// How one channel of a merge was coloured, as Measurements says for a single result.
struct MergedChannel {
    Range range;
    std::optional<Range> threshold;
    std::uint32_t threshold_pixels = 0;
};

/// The numbers of one frame: a plain value that may be kept and copied.
struct Measurements {
    FrameStamp stamp;
    FrameFormat format;                    ///< Of the result.
    std::vector<ChannelSummary> channels;  ///< One, or r, g and b, or those of a merge.
    Range range;                           ///< The LUT's limits for this frame.
    std::optional<Range> threshold;        ///< The limits in use; Otsu's upper one is infinity.
    std::uint32_t threshold_pixels = 0;
    bool repeated = false;           ///< The cropped raw frame equals the one before, bit for bit.
    bool baseline_pending = false;   ///< A `first:N` reference has fewer than N frames so far.
    std::vector<RoiMeans> rois;      ///< In the order of Job::masks; in a merge, each channel of each.
    std::vector<ProbeValue> probes;  ///< Those of Extras::probes that lie inside the result.
    StageTimes times;                ///< Up to the readable result.
    Strategy upload = Strategy::copy;
    Strategy output = Strategy::copy;
    std::optional<Shift> shift;     ///< With motion correction.
    bool template_pending = false;  ///< The frame was matched against a template that is still growing.
    /// Empty but in a merge. `format` is then that of each channel, and `range` and the threshold the
    /// first's.
    std::vector<MergedChannel> merged;
};

struct FrameResult {
    Measurements measurements;
    Picture picture;
    // What Extras asked for. Valid until the next call to the pipeline.
    std::optional<ImageView> values;  ///< A merge's channels lie one below the other: see channels_in.
    std::optional<ImageView> rendered;
    std::span<const std::byte> planes;  ///< With `rendered`: the whole picture, also if it is in a GL buffer.
    Drops drops;  ///< Frames lost since the result before. The pipeline leaves this to its caller.
};

/// The image of each channel in a frame's `values`: one, unless it is a merge.
inline std::vector<ImageView> channels_in(const ImageView& values, const Measurements& frame) {
    if (frame.merged.empty()) return {values};
    std::vector<ImageView> images;
    const std::size_t bytes = frame.format.bytes();
    for (std::size_t at = 0; at < values.bytes.size(); at += bytes)
        images.push_back({frame.format, values.bytes.subspan(at, bytes)});
    return images;
}

}  // namespace ringscope
