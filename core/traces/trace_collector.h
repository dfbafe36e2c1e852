#pragma once

#include "core/traces/trace_rows.h"
#include "core/traces/trace_set.h"

namespace ringscope {

/// Keeps the ROI means of a run, for what needs later frames too: a centred baseline, and events.
class TraceCollector {
public:
    /// What the frames get that came before a `first:N` baseline was complete.
    enum class BaselineFrames : std::uint8_t { empty, filled };

    /// What is in force for the frames that follow. It comes before the first.
    void note_change(const Provenance& provenance);
    void take(const Measurements& frame);
    /// The traces of the frames so far. Tables leave the baseline's frames empty, and plots fill them. The
    /// events are those of the tables either way.
    TraceSet traces(BaselineFrames baseline_frames) const;

private:
    TraceRows rows_;
    TraceSet unfinished_;
    Settings settings_;
};

// For whoever keeps the rows elsewhere: append each to an empty set, and then finish it.

void append_row(TraceSet& set, const MeansRow& row);
/// Names the traces after the columns of `rows`, and finds their events.
void finish_traces(TraceSet& set, const TraceRows& rows, const Settings& settings,
                   TraceCollector::BaselineFrames baseline_frames);

}  // namespace ringscope
