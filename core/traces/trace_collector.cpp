#include "core/traces/trace_collector.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace ringscope {
namespace {

constexpr double no_trace_value = std::numeric_limits<double>::quiet_NaN();

TraceRows::Take appending_to(TraceSet& set) {
    return [&set](const MeansRow& row) { append_row(set, row); };
}

}  // namespace

void TraceCollector::note_change(const Provenance& provenance) {
    rows_.note_change(provenance, appending_to(unfinished_));
    settings_ = provenance.settings;
}

void TraceCollector::take(const Measurements& frame) {
    rows_.add(frame, appending_to(unfinished_));
}

TraceSet TraceCollector::traces(BaselineFrames baseline_frames) const {
    TraceSet set = unfinished_;
    TraceRows rows = rows_;
    rows.flush(appending_to(set));
    finish_traces(set, rows, settings_, baseline_frames);
    return set;
}

void append_row(TraceSet& set, const MeansRow& row) {
    const std::size_t index = set.frames.size();
    set.frames.push_back(row.frame);
    set.times_s.push_back(row.time ? row.time->count() : no_trace_value);
    if (row.shift) {
        set.shifts.resize(index);
        set.shifts.push_back(*row.shift);
    }
    if (set.traces.size() < row.means.size()) set.traces.resize(row.means.size());
    for (std::size_t column = 0; column < row.means.size(); ++column) {
        std::vector<double>& values = set.traces[column].values;
        values.resize(index, no_trace_value);
        values.push_back(row.means[column].result.value_or(no_trace_value));
    }
}

void finish_traces(TraceSet& set, const TraceRows& rows, const Settings& settings,
                   TraceCollector::BaselineFrames baseline_frames) {
    if (std::ranges::any_of(set.times_s, [](double time) { return std::isnan(time); })) set.times_s.clear();
    if (!set.shifts.empty()) set.shifts.resize(set.frames.size());
    set.axis_label = trace_axis_label(settings);
    set.traces.resize(rows.rois().size());
    for (std::size_t column = 0; column < set.traces.size(); ++column) {
        Trace& trace = set.traces[column];
        trace.roi = rows.rois()[column];
        trace.values.resize(set.frames.size(), no_trace_value);
        trace.events = find_events(trace.values, set.times_s, settings.traces.event_threshold);
    }
    if (baseline_frames == TraceCollector::BaselineFrames::empty) return;
    for (const FilledCell& cell : rows.filled_cells()) {
        if (cell.row < set.frames.size()) set.traces[cell.column].values[cell.row] = cell.value;
    }
}

}  // namespace ringscope
