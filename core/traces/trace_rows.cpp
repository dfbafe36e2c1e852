#include "core/traces/trace_rows.h"

#include "core/traces/trace_rois.h"

namespace ringscope {

void TraceRows::note_change(const Provenance& provenance, const Take& take) {
    const Settings& settings = provenance.settings;
    const bool has_other_signal = recipe_ != provenance.recipe || neuropil_ != settings.traces.neuropil ||
                                  baseline_ != baseline_in_use(settings);
    if (has_other_signal) flush(take);
    if (has_other_signal || baseline_from_ != provenance.baseline_from) awaiting_baseline_.clear();
    recipe_ = provenance.recipe;
    neuropil_ = settings.traces.neuropil;
    baseline_ = baseline_in_use(settings);
    baseline_from_ = provenance.baseline_from;
    scale_ = trace_scale(settings);
    has_raw_ = info_of(settings.process.operation).transforms;

    if (rows_given_ == 0 && held_back_.empty()) rois_.clear();
    rois_ = merged_rois(std::move(rois_), all_trace_rois(settings));
    order_ = match_rois(trace_rois(settings), rois_);
}

void TraceRows::add(const Measurements& frame, const Take& take) {
    MeansRow row{frame.stamp.number, frame.stamp.time, frame.shift, reordered(frame.rois, order_)};
    for (RoiMeans& means : row.means) means.raw = has_raw_ ? means.raw : std::nullopt;
    if (!baseline_ || baseline_->kind != TraceBaseline::Kind::centred) return give_out(row, take);

    windows_.resize(row.means.size(), RunningPercentile(baseline_->percentile));
    for (std::size_t column = 0; column < windows_.size(); ++column) {
        while (windows_[column].size() < window_frames_) windows_[column].push(std::nullopt);
        windows_[column].push(row.means[column].signal);
    }
    ++window_frames_;
    held_back_.push_back(std::move(row));
    if (std::ssize(held_back_) > baseline_->frames / 2) centre_oldest(take);
}

void TraceRows::flush(const Take& take) {
    while (!held_back_.empty()) centre_oldest(take);
    windows_.clear();
    window_frames_ = 0;
}

void TraceRows::centre_oldest(const Take& take) {
    for (; window_frames_ > held_back_.size() + baseline_->frames / 2; --window_frames_) {
        for (RunningPercentile& window : windows_) window.pop();
    }
    MeansRow row = std::move(held_back_.front());
    held_back_.pop_front();
    for (std::size_t column = 0; column < row.means.size(); ++column) {
        RoiMeans& means = row.means[column];
        means.baseline = windows_[column].value();
        means.result = against_baseline(scale_, means.signal, means.baseline);
    }
    give_out(row, take);
}

void TraceRows::give_out(const MeansRow& row, const Take& take) {
    if (awaiting_baseline_.size() < row.means.size()) awaiting_baseline_.resize(row.means.size());
    for (std::size_t column = 0; column < row.means.size(); ++column) {
        const RoiMeans& means = row.means[column];
        std::vector<FilledCell>& awaiting = awaiting_baseline_[column];
        if (means.signal && !means.baseline) awaiting.push_back({rows_given_, column, *means.signal});
        if (!means.baseline) continue;
        for (const FilledCell& cell : awaiting) {
            if (const auto value = against_baseline(scale_, cell.value, means.baseline))
                filled_.push_back({cell.row, column, *value});
        }
        awaiting.clear();
    }
    ++rows_given_;
    take(row);
}

}  // namespace ringscope
