#include "gpu/present/roi_sums.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/traces/trace_rules.h"
#include "gpu/steps/mask_pieces.h"

namespace ringscope::gpu {
namespace {

struct RoiTotal {
    double sum = 0;
    double count = 0;

    void add(const kernels::RoiSum& piece) {
        constexpr double unshrink = 4.0 * int{kernels::roi_piece_runs} * int{kernels::roi_run_pixels};
        sum += (double{piece.sum} + piece.rest) * unshrink;
        count += piece.count;
    }
    std::optional<double> mean(double channels) const {
        const double value = sum / (count * channels);
        return std::isnan(value) ? std::nullopt : std::optional(value);
    }
};

}  // namespace

RoiSums::RoiSums(Device& device, const std::vector<RoiMask>& masks, const Recipe& recipe)
    : device_(device),
      rule_(info_of(recipe.operation).trace),
      channels_(channel_count(recipe.result_format().pixel.type)),
      // Motion leaves the frame and the reference different borders without data.
      sums_per_piece_(recipe.motion && rule_ == TraceRule::relative_change ? 3 : 2) {
    std::vector<PixelRun> runs;
    for (const RoiMask& mask : masks) {
        append_pieces(mask, runs);
        piece_ends_.push_back(pieces_ = runs.size() / kernels::roi_piece_runs);
    }
    if (pieces_ == 0) return;
    kernel_ = device.kernel("roi_sums", sums_per_piece_ == 3 ? "-DPAIRED" : "");
    kernel_.group_size = std::min<std::size_t>(kernel_.group_size, kernels::roi_group_size);
    runs_ = device.upload_once(std::as_bytes(std::span(runs)));
    sums_ = device.allocate(sums_per_piece_ * pieces_ * sizeof(kernels::RoiSum));
}

bool RoiSums::needs_values() const {
    return pieces_ > 0 && rule_ == TraceRule::mean;
}

void RoiSums::start(const Planes& planes, const Plane& values, Readback& into, EventLog& launches,
                    EventLog& reads) {
    if (pieces_ == 0) return;
    const Plane traced = rule_ == TraceRule::relative_change ? Plane{planes.reference}
                         : rule_ == TraceRule::reciprocal    ? planes.image
                                                             : values;
    device_.launch(kernel_, pieces_, launches, traced.buffer, traced.kernel_type(), planes.input.buffer,
                   planes.input.kernel_type(), runs_, sums_);
    into.download(device_, sums_, sums_per_piece_ * pieces_ * sizeof(kernels::RoiSum), reads);
}

std::vector<RoiMeans> RoiSums::decode(const Readback& sums, bool baseline_pending) const {
    std::vector<RoiMeans> means;
    std::size_t piece = 0;
    for (const std::size_t end : piece_ends_) {
        std::array<RoiTotal, 3> totals;
        for (; piece < end; ++piece) {
            for (std::size_t i = 0; i < sums_per_piece_; ++i)
                totals[i].add(sums.as<kernels::RoiSum>()[sums_per_piece_ * piece + i]);
        }
        const std::optional<double> traced = totals[0].mean(channels_);
        RoiMeans& roi = means.emplace_back(RoiMeans{.raw = totals[1].mean(channels_)});
        if (rule_ == TraceRule::mean) roi.result = traced;
        if (rule_ == TraceRule::reciprocal && traced.value_or(0) != 0) roi.result = 1 / *traced;
        if (rule_ != TraceRule::relative_change || !traced) continue;
        roi.signal = totals[sums_per_piece_ - 1].mean(channels_);
        if (!baseline_pending) roi.baseline = traced;
        roi.result = against_baseline(TraceScale::change, roi.signal, roi.baseline);
    }
    return means;
}

}  // namespace ringscope::gpu
