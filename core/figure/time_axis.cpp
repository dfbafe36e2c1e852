#include "core/figure/time_axis.h"

#include <algorithm>
#include <array>

#include "core/figure/scales.h"

namespace ringscope {
namespace {

constexpr double figure_tick_length = 2.5;

}  // namespace

TimeAxis::TimeAxis(const TraceHistory& history, double last_x, const std::vector<Marker>& markers)
    : range_{0, 1}, in_seconds_(history.in_seconds()) {
    if (history.samples().empty()) return;
    const double first_x = history.samples().front().x;
    range_ = last_x > first_x ? Range{first_x, last_x} : Range{first_x, first_x + 1};
    const double slack = 1e-9 * (range_.hi - range_.lo);
    for (const Marker& marker : markers) {
        const double x = history.x_of(marker.frame, marker.time);
        if (x >= range_.lo - slack && x <= range_.hi + slack) markers_.emplace_back(x, marker.label);
    }
    std::ranges::sort(markers_);
}

void TimeAxis::draw(Canvas& canvas, const PageScale& x, double top) const {
    canvas.line({x.page.lo, top}, {x.page.hi, top}, {});
    for (const double tick : round_ticks(range_, 9, in_seconds_ ? 0 : 1)) {
        canvas.line({x(tick), top}, {x(tick), top + figure_tick_length}, {});
        canvas.text(label_number(tick), {x(tick), top + 7.5}, {.anchor = 0.5});
    }
    canvas.text(in_seconds_ ? "Time (s)" : "Frame", {(x.page.lo + x.page.hi) / 2, top + 17}, {.anchor = 0.5});
}

void TimeAxis::draw_scale_bar(Canvas& canvas, const PageScale& x, double right, double y) const {
    const double length = std::max(round_length((range_.hi - range_.lo) / 5), in_seconds_ ? 0.0 : 1.0);
    const double left = right - (x(range_.lo + length) - x(range_.lo));
    canvas.fill({{left, y - 1}, {right, y}}, ink_black);
    const char* unit = in_seconds_ ? " s" : length == 1 ? " frame" : " frames";
    canvas.text(label_number(length) + unit, {(left + right) / 2, y + 5}, {.anchor = 0.5});
}

void TimeAxis::draw_markers(Canvas& canvas, const PageScale& x, Range y, Rgb colour) const {
    // So many lines would hide the traces, and become ticks along the top.
    constexpr std::size_t most_lines = 40;
    const bool as_lines = markers_.size() <= most_lines;
    for (const auto& marker : markers_) {
        canvas.line({x(marker.first), y.lo}, {x(marker.first), as_lines ? y.hi : y.lo + figure_tick_length},
                    {colour, 0.5, as_lines});
    }
}

void TimeAxis::draw_labels(Canvas& canvas, const PageScale& x, double bottom) const {
    const TextStyle style{.size = 6.5, .most_width = 80};
    std::array<double, 2> free_from{};  // For the lower line of labels, and the upper.
    for (const auto& [at, label] : markers_) {
        const double width = canvas.width_of(label, style);
        const double left = std::max(x.page.lo - 8, std::min(x(at) - width / 2, x.page.hi + 8 - width));
        auto* const free = std::ranges::find_if(free_from, [left](double from) { return from <= left; });
        if (free == free_from.end()) continue;
        *free = left + width + 4;
        canvas.text(label, {left, bottom - (free == free_from.begin() ? 4.5 : 12.5)}, style);
    }
}

void draw_value_axis(Canvas& canvas, const PageScale& y, double right, const std::vector<double>& ticks,
                     std::string_view title) {
    const double length = y.page.lo - y.page.hi;
    const TextStyle numbers{.size = 6.5, .anchor = 1};
    canvas.line({right, y.page.lo}, {right, y.page.hi}, {});
    double widest = 0;
    for (const double tick : ticks) {
        canvas.line({right - figure_tick_length, y(tick)}, {right, y(tick)}, {});
        canvas.text(label_number(tick), {right - 4, y(tick)}, numbers);
        widest = std::max(widest, canvas.width_of(label_number(tick), numbers));
    }
    canvas.text(title, {right - widest - 10, y.page.lo - length / 2}, {.anchor = 0.5, .upright = true});
}

}  // namespace ringscope
