#include "core/figure/bars.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace ringscope {

void draw_scale_bar(Canvas& canvas, Range x, double top, std::string_view label, TextStyle style) {
    style.anchor = 0.5;
    canvas.text(label, {(x.lo + x.hi) / 2, top + 0.6 * style.size}, style);
    const double bar_top = std::round(top + 1.3 * style.size);
    canvas.fill({{x.lo, bar_top}, {x.hi, bar_top + std::round(0.3 * style.size)}}, style.colour);
}

void draw_colour_bar(Canvas& canvas, Range x, double top, const ColourKey& key, TextStyle style) {
    const double size = style.size;
    const Box strip{{x.lo, std::round(top + 1.3 * size)}, {x.hi, std::round(top + 2 * size)}};
    const FrameFormat row{{static_cast<int>(key.colours.size()), 1}, {PixelType::rgb8, 8}};
    canvas.image({row, std::as_bytes(std::span(key.colours))}, strip);
    const std::array<Vertex, 5> edge{
        {strip.min, {strip.max.x, strip.min.y}, strip.max, {strip.min.x, strip.max.y}, strip.min}};
    canvas.line(edge, {style.colour, size / 18});

    // Three digits of the range's width, and every digit before the point.
    const double largest = std::max(std::abs(key.range.lo), std::abs(key.range.hi));
    const double fineness = largest > 0 ? largest / std::clamp((key.range.hi - key.range.lo) / 100,
                                                               1e-8 * largest, std::max(1.0, 1e-8 * largest))
                                        : 1;
    const int digits = std::clamp(static_cast<int>(std::log10(std::max(1.0, fineness))) + 1, 3, 9);
    canvas.text(label_number(key.range.lo, digits), {x.lo, top + 2.8 * size}, style);
    style.anchor = 1;
    canvas.text(label_number(key.range.hi, digits), {x.hi, top + 2.8 * size}, style);
    style.anchor = 0;
    style.most_width = strip.width();
    canvas.text(key.label, {x.lo, top + 0.6 * size}, style);
}

}  // namespace ringscope
