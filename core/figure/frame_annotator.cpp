#include "core/figure/frame_annotator.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/figure/bars.h"
#include "core/settings/merged_channels.h"
#include "core/settings/per_channel.h"

namespace ringscope {
namespace {

constexpr double least_annotation_size = 10;
constexpr int least_annotated_width = 128;

/// A dark ground, on which white shows whatever the image has there.
void draw_annotation_plate(Canvas& canvas, Range x, Range y, double margin) {
    canvas.fill({{x.lo - margin, std::floor(y.lo) - 1}, {std::ceil(x.hi) + margin, std::ceil(y.hi) + 1}}, {},
                0.6);
}

}  // namespace

FrameAnnotator::FrameAnnotator(const Settings& settings, std::optional<double> pixel_size_um,
                               std::optional<double> fps)
    : wanted_(settings.pictures.annotations), pixel_size_um_(pixel_size_um) {
    // Enough to tell one frame from the next.
    if (fps > 0) decimals_ = static_cast<int>(std::clamp(std::ceil(std::log10(*fps)), 1.0, 6.0));
    for (int channel = 0; channel < merged_channels(settings) && wanted_.colour_bar; ++channel) {
        if (merged_channels(settings) > 1 && settings.display.hidden_channels.contains(channel)) continue;
        const auto index = static_cast<std::size_t>(channel);
        keys_.emplace_back(index, ColourKey{with_gamma(colours_of(settings, channel), settings.display.gamma),
                                            {},
                                            quantity_of(settings, index)});
    }
}

std::string FrameAnnotator::time_text(const FrameStamp& stamp) const {
    return stamp.time ? fmt::format("{:.{}f} s", stamp.time->count(), decimals_)
                      : fmt::format("Frame {}", stamp.number);
}

void FrameAnnotator::draw(Image& rgb, const Measurements& frame) const {
    if (!draws()) return;
    const int width = rgb.format.size.width;
    const int height = rgb.format.size.height;
    const TextStyle style{std::max(least_annotation_size, std::round(std::min(width, height) / 36.0)),
                          ink_white};
    const double margin = std::round(0.3 * style.size);
    const double inset = 2 * margin;
    const double keys_height = static_cast<double>(keys_.size()) * colour_bar_height(style.size);
    const double bars_height = std::max(keys_height, wanted_.scale_bar ? scale_bar_height(style.size) : 0);
    const int top_rows = wanted_.time ? static_cast<int>(std::ceil(inset + 1.2 * style.size)) : 0;
    const int bottom_rows = bars_height > 0 ? static_cast<int>(std::ceil(inset + bars_height)) + 1 : 0;
    if (width < least_annotated_width || height < top_rows + bottom_rows) {
        throw Error(fmt::format("A frame of {}x{} is too small for --annotate, which needs {}x{}.", width,
                                height, least_annotated_width, top_rows + bottom_rows));
    }

    const auto draw_time = [&](Canvas& canvas) {
        const std::string text = time_text(frame.stamp);
        const double top = margin + 1;
        draw_annotation_plate(canvas, {inset, inset + canvas.width_of(text, style)},
                              {top, top + 1.2 * style.size}, margin);
        canvas.text(text, {inset, top + 0.6 * style.size}, style);
    };
    const auto draw_bars = [&](Canvas& canvas) {
        const double bottom = height - margin - 1;
        if (wanted_.scale_bar) {
            const ScaleBar bar = scale_bar_within(0.28 * width, pixel_size_um_);
            const double room = std::max(bar.pixels, canvas.width_of(bar.label, style));
            const double left = std::round(inset + (room - bar.pixels) / 2);
            const double top = bottom - scale_bar_height(style.size);
            draw_annotation_plate(canvas, {inset, inset + room}, {top, bottom}, margin);
            draw_scale_bar(canvas, {left, left + bar.pixels}, top, bar.label, style);
        }
        const Range x{width - inset - std::round(std::min(0.5 * width, 10 * style.size)), width - inset};
        double top = bottom - keys_height;
        if (!keys_.empty()) draw_annotation_plate(canvas, x, {top, bottom}, margin);
        for (auto [channel, key] : keys_) {
            key.range = channel < frame.merged.size() ? frame.merged[channel].range : frame.range;
            draw_colour_bar(canvas, x, top, key, style);
            top += colour_bar_height(style.size);
        }
    };
    if (top_rows > 0) Canvas::onto(rgb, 0, top_rows, draw_time);
    if (bottom_rows > 0) Canvas::onto(rgb, height - bottom_rows, bottom_rows, draw_bars);
}

}  // namespace ringscope
