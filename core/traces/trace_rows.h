#pragma once

#include <deque>
#include <functional>

#include "core/exports/provenance.h"
#include "core/pipeline/result.h"
#include "core/rois/roi_matching.h"
#include "core/traces/running_percentile.h"
#include "core/traces/trace_rules.h"

namespace ringscope {

/// One frame of a table of traces.
struct MeansRow {
    std::int64_t frame = 0;
    std::optional<Seconds> time;
    std::optional<Shift> shift;
    std::vector<RoiMeans> means;  ///< By column. It lacks the columns that came later.
};

/// What a cell from before its baseline was complete comes to, against the finished baseline.
struct FilledCell {
    std::size_t row = 0;
    std::size_t column = 0;
    double value = 0;
};

/// Turns frames into the rows of a table, for everything that keeps or writes traces. A column stays with its
/// ROI while the ROIs are edited. With a centred baseline, a row comes out once its later frames have come
/// in.
class TraceRows {
public:
    using Take = std::function<void(const MeansRow&)>;

    /// What is in force for the frames that follow. It comes before the first. Any rows that it gives out
    /// have the columns from before the change.
    void note_change(const Provenance& provenance, const Take& take);
    void add(const Measurements& frame, const Take& take);
    /// Gives out the rows that are held back, as if no more frames will come.
    void flush(const Take& take);

    /// One for each column, deleted ones too.
    const std::vector<Roi>& rois() const { return rois_; }
    const std::vector<FilledCell>& filled_cells() const { return filled_; }

private:
    void centre_oldest(const Take& take);
    void give_out(const MeansRow& row, const Take& take);

    std::vector<Roi> rois_;
    RoiOrder order_;  ///< Where a frame has each of them.
    bool has_raw_ = false;
    TraceScale scale_ = TraceScale::none;
    std::optional<Recipe> recipe_;
    std::optional<double> neuropil_;
    std::optional<TraceBaseline> baseline_;
    std::int64_t baseline_from_ = 0;
    std::size_t rows_given_ = 0;

    // For a centred baseline. Every window has the same frames, and ends with those of the rows held back.
    std::deque<MeansRow> held_back_;
    std::vector<RunningPercentile> windows_;
    std::size_t window_frames_ = 0;

    std::vector<std::vector<FilledCell>> awaiting_baseline_;  ///< By column, with the signal as their value.
    std::vector<FilledCell> filled_;
};

}  // namespace ringscope
