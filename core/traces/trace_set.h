#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/pipeline/result.h"
#include "core/rois/roi.h"
#include "core/traces/events.h"

namespace ringscope {

struct Trace {
    Roi roi;                     ///< Under the trace's name, which in a merge ends with the channel.
    std::vector<double> values;  ///< One for each frame of the set; NaN where there is none.
    std::vector<TraceEvent> events;
};

/// The finished traces of a run, frame by frame.
struct TraceSet {
    std::vector<std::int64_t> frames;
    std::vector<double> times_s;  ///< Empty if the source does not know them.
    std::vector<Trace> traces;
    std::vector<Shift> shifts;  ///< Empty without motion correction.
    std::string axis_label;     ///< What the values are.
};

}  // namespace ringscope
