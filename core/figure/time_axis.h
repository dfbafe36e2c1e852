#pragma once

#include "core/analysis/trace_history.h"
#include "core/figure/canvas.h"
#include "core/recording/recording.h"

namespace ringscope {

/// Maps values onto a stretch of the page.
struct PageScale {
    Range values;
    Range page;  ///< Where the two ends of `values` lie.

    double operator()(double value) const {
        return page.lo + (value - values.lo) / (values.hi - values.lo) * (page.hi - page.lo);
    }
};

/// The time or the frames that a figure's traces cover, with the markers that fall within.
class TimeAxis {
public:
    static constexpr double height = 22;

    /// `history` has all of the run, which ends at `last_x`.
    TimeAxis(const TraceHistory& history, double last_x, const std::vector<Marker>& markers);

    Range range() const { return range_; }
    /// What the markers' labels need above the traces.
    double height_of_labels() const { return markers_.empty() ? 0 : markers_.size() == 1 ? 9 : 17; }

    /// Ticks, numbers and a title, from `top` down.
    void draw(Canvas& canvas, const PageScale& x, double top) const;
    /// A bar that ends at the right edge and at the height `y`, with its length below it.
    void draw_scale_bar(Canvas& canvas, const PageScale& x, double right, double y) const;
    /// Lines through `y`.
    void draw_markers(Canvas& canvas, const PageScale& x, Range y, Rgb colour) const;
    /// Those that have room, above `bottom`.
    void draw_labels(Canvas& canvas, const PageScale& x, double bottom) const;

private:
    Range range_;
    bool in_seconds_;
    std::vector<std::pair<double, std::string>> markers_;  ///< In order.
};

/// Ticks and numbers to the left of `right`, and the title left of them. `y.page` runs upwards.
void draw_value_axis(Canvas& canvas, const PageScale& y, double right, const std::vector<double>& ticks,
                     std::string_view title);

}  // namespace ringscope
