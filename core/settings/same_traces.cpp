#include "core/settings/same_traces.h"

#include <algorithm>

#include "core/replay/replay.h"
#include "core/traces/trace_rois.h"

namespace ringscope {

bool have_same_results(const Settings& a, const Settings& b) {
    SourceSettings source = a.source;
    source.pixel_size_um = b.source.pixel_size_um;
    if (source != b.source || !have_same_course(a, b)) return false;
    ProcessSettings process = a.process;
    process.background = b.process.background;
    return a.replay || (process == b.process && have_same_background(a, b) &&
                        a.traces.neuropil == b.traces.neuropil && a.traces.baseline == b.traces.baseline);
}

bool have_same_traces(const Settings& a, const Settings& b) {
    const auto same_shape = [](const Roi& x, const Roi& y) {
        return x.shape == y.shape && x.outlines == y.outlines;
    };
    if (!have_same_results(a, b)) return false;
    if (!a.replay) return std::ranges::equal(a.rois, b.rois, same_shape);
    const auto same_rois = [&](const ReplayStage& x, const ReplayStage& y) {
        return x.rois == y.rois || std::ranges::equal(*x.rois, *y.rois, same_shape);
    };
    return a.replay == b.replay || std::ranges::equal(a.replay->stages, b.replay->stages, same_rois);
}

}  // namespace ringscope
