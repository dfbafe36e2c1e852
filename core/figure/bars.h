#pragma once

#include "core/figure/canvas.h"
#include "core/figure/colouring.h"
#include "core/figure/scales.h"

// The scale bar and the colour bar, on a figure and on a frame. Their sizes follow that of their text.

namespace ringscope {

constexpr double scale_bar_height(double text_size) {
    return 1.8 * text_size;
}
/// The label stands centred above the bar, and `top` is its upper edge.
void draw_scale_bar(Canvas& canvas, Range x, double top, std::string_view label, TextStyle style);

constexpr double colour_bar_height(double text_size) {
    return 3.4 * text_size;
}
/// The label, then the colours, then the values at their ends.
void draw_colour_bar(Canvas& canvas, Range x, double top, const ColourKey& key, TextStyle style);

}  // namespace ringscope
