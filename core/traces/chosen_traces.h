#pragma once

#include <cmath>

#include "core/rois/roi_matching.h"
#include "core/traces/trace_set.h"

namespace ringscope {

/// The set with a trace for each of these ROIs, in their order. One that it lacks is empty.
inline TraceSet with_traces_of(TraceSet set, const std::vector<Roi>& rois) {
    std::vector<Roi> known;
    known.reserve(set.traces.size());
    for (const Trace& trace : set.traces) known.push_back(trace.roi);
    const RoiOrder order = match_rois(known, rois);
    std::vector<Trace> chosen(rois.size());
    for (std::size_t i = 0; i < rois.size(); ++i) {
        if (order[i]) chosen[i] = std::move(set.traces[*order[i]]);
        chosen[i].roi = rois[i];
        chosen[i].values.resize(set.frames.size(), std::nan(""));
    }
    set.traces = std::move(chosen);
    return set;
}

}  // namespace ringscope
