#pragma once

#include <string>
#include <vector>

#include "core/exports/provenance.h"
#include "core/pipeline/result.h"
#include "core/traces/running_percentile.h"
#include "core/traces/trace_rules.h"

namespace ringscope {

/// Makes traces of the pipeline's ROI means, as far as that needs no later frame: it takes the neuropil away,
/// and applies `--baseline`. It stands between the pipeline and the sinks.
///
/// A seek does not read a trace's baseline again, since that may span thousands of frames. Until the baseline
/// is what playing from the start would give, the trace is empty.
class TraceMaker {
public:
    /// For the frames that follow. An ROI that stays where it is keeps its baseline, unless the processing
    /// has changed. With `is_mid_file`, the frames before the next one belong to any new baseline.
    void configure(const Provenance& provenance, bool is_mid_file);
    /// The next frame is the first of its source.
    void restart();
    /// A `first:N` baseline is taken anew.
    void restart_baseline();

    /// For each frame in turn. Returns a warning the first time that a correction leaves no baseline.
    std::optional<std::string> finish(Measurements& frame);
    /// For the last frame, when it has been drawn again.
    void finish_again(Measurements& frame) const;

private:
    struct Baseline {
        RunningPercentile window;
        double sum = 0;  ///< Like `count`, of the values among the first N frames.
        int count = 0;
        int frames = 0;
        bool lacks_start = false;
    };

    void take_signals(Measurements& frame) const;
    void take_neuropil_from(RoiMeans& means, const RoiMeans& ring) const;
    void add_to(Baseline& baseline, std::optional<double> signal) const;
    void apply_baselines(Measurements& frame) const;
    void note_jump();
    std::optional<std::string> lost_baseline_warning(const Measurements& frame);
    Baseline new_baseline(bool lacks_start) const;

    std::vector<Roi> rois_;
    std::vector<Baseline> baselines_;  ///< One for each of them, with `--baseline`.
    std::optional<Recipe> recipe_;
    std::optional<TraceBaseline> rule_;
    std::optional<double> neuropil_;  ///< The factor, if it acts on this operation.
    TraceScale scale_ = TraceScale::none;
    bool has_rings_ = false;
    std::vector<std::size_t> background_traces_;
    bool has_warned_ = false;
};

}  // namespace ringscope
