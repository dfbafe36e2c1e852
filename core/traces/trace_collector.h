#pragma once

#include "core/exports/provenance.h"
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
    /// The traces of the frames so far. Tables leave the baseline's frames empty, and plots fill them.
    TraceSet traces(BaselineFrames baseline_frames) const;
};

}  // namespace ringscope
