#pragma once

#include <set>

#include "core/figure/figure.h"
#include "core/figure/time_axis.h"
#include "core/figure/trace_drawing.h"

namespace ringscope {

/// The right part of a figure: stacked traces with their scale bars, events and markers, and the shifts.
/// Of more traces than can be stacked it has the most active. A heat map has them all.
class TracesPanel {
public:
    static constexpr std::size_t most_stacked = 64;
    static constexpr std::size_t stacked_of_many = 24;

    explicit TracesPanel(const Figure& figure);

    double least_height() const;
    std::set<std::size_t> stacked_rois() const;
    void draw(Canvas& canvas, const Box& area) const;

    bool stacks_all() const { return stacked_.size() == figure_.owners.size(); }
    void draw_heat_map(Canvas& canvas, const Box& area) const;

private:
    double height_around_stack() const;
    std::string label_of(std::size_t row) const;
    Rgb colour_of(std::size_t row) const;
    void draw_title(Canvas& canvas, const Box& area) const;
    void draw_row(Canvas& canvas, std::size_t row, const PageScale& x, const PageScale& y) const;
    void draw_scale_bars(Canvas& canvas, const PageScale& x, const PageScale& y) const;
    void draw_shifts(Canvas& canvas, const PageScale& x, double top) const;

    const Figure& figure_;
    TraceHistory history_;
    TimeAxis time_;
    std::vector<std::size_t> stacked_;  ///< The trace in each row.
    std::vector<TraceLine> lines_;      ///< By row.
    TraceStack stack_;
};

}  // namespace ringscope
