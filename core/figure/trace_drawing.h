#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/analysis/colour_map.h"
#include "core/analysis/trace_history.h"
#include "core/frame/image.h"
#include "core/rois/roi.h"

// The shapes of traces, for the window's plot and for the figure.

namespace ringscope {

/// x ascends, and a y that is NaN leaves a gap.
using TraceLine = std::vector<Vertex>;
using SampleValue = std::function<TraceHistory::Extremes(const TraceHistory::Sample&)>;

/// Through the lowest and the highest value of each sample. It has a gap where frames are missing.
TraceLine line_through(const TraceHistory& history, const SampleValue& value);
/// dx or dy.
TraceLine shift_line(const TraceHistory& history, TraceHistory::Extremes TraceHistory::Shifts::*axis);
/// Where a shift was clamped to the search limit, on the axis that went further.
std::vector<Vertex> shifts_at_limit(const TraceHistory& history);
/// Nothing if the line has no value.
std::optional<Range> range_of(const TraceLine& line);

/// Traces one below the other, on one scale. Row i has its median at the height -i.
struct TraceStack {
    struct Row {
        double median = 0;
        double gain = 1;  ///< A power of ten below 1 for a trace that would flatten all the others.
    };
    std::vector<Row> rows;
    double step = 1;  ///< The difference in value from one row to the next.
    Range heights;    ///< All that the rows and their lines take up.

    static TraceStack of(std::span<const TraceLine> lines);
    double height_of(std::size_t row, double value) const {
        return (value - rows[row].median) * rows[row].gain / step - static_cast<double>(row);
    }
};

/// Traces as the rows of a picture.
struct HeatMap {
    struct Request {
        std::span<const std::size_t> columns;  ///< Of the history, from the top row down.
        Range x;
        Size most;                 ///< Rows share a pixel only if there are more than this allows.
        bool from_median = false;  ///< For values that have no zero in common.
        Rgb empty;
        std::function<bool(const TraceHistory::Sample&)> shows = [](const TraceHistory::Sample&) {
            return true;
        };
    };
    Image rgb;
    ColourMap colours;
    Range range;

    /// A pixel that covers several values shows the one that is furthest from zero.
    static HeatMap of(const TraceHistory& history, const Request& request);
};

}  // namespace ringscope
