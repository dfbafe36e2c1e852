#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "core/analysis/trace_history.h"
#include "core/exports/trace_log.h"
#include "core/settings/same_traces.h"
#include "core/sinks/sink.h"
#include "core/traces/trace_rois.h"

namespace ringscope {

/// Keeps the ROI means since the source or the processing last changed: the newest for the plot to collect,
/// and all of them in a log that can be saved. An ROI keeps its trace when it or another is edited.
class TraceSink final : public Sink {
public:
    void note_change(const Change& change) override {
        const Provenance& next = change.provenance;
        const std::scoped_lock lock(mutex_);
        if (change.history == Change::History::begins || next.recipe != in_force_.recipe ||
            !goes_on_with(next.settings)) {
            rows_.clear();
            log_.reset();
        }
        reorder_rows(next.settings);
        if (!log_ && !next.settings.rois.empty()) log_ = std::make_shared<TraceLog>();
        if (log_) log_->note_change(change.frame, next);
        in_force_ = next;
    }
    bool wants_traces() const override { return watched_; }
    void note_repeat() override {
        if (log_) log_->note_repeat();
    }
    void take(FrameResult& result) override {
        constexpr std::size_t most_rows = 100'000;
        constexpr std::size_t most_values = 10'000'000;
        const Measurements& frame = result.measurements;
        if (!log_ && frame.rois.empty()) return;
        if (!log_) {
            log_ = std::make_shared<TraceLog>();
            log_->note_change(frame.stamp.number, in_force_);
        }
        log_->add(frame);
        TraceRow row = TraceRow::of(frame);
        const std::scoped_lock lock(mutex_);
        if (rows_.size() >= most_rows || rows_.size() * row.means.size() >= most_values) rows_.pop_front();
        rows_.push_back(std::move(row));
    }

    /// Any thread. The rows since the last call, at most the newest 100,000, if they answer these settings.
    std::vector<TraceRow> take_rows(const Settings& wanted) {
        const std::scoped_lock lock(mutex_);
        if (!goes_on_with(wanted)) return {};
        reorder_rows(wanted);
        std::deque<TraceRow> rows = std::exchange(rows_, {});
        return {std::make_move_iterator(rows.begin()), std::make_move_iterator(rows.end())};
    }
    /// Any thread. With no ROI, it has the whole frame measured.
    void set_watched(bool watched) { watched_ = watched; }
    /// Null until there is an ROI, or the whole frame has been measured.
    const std::shared_ptr<TraceLog>& log() const { return log_; }

private:
    /// A file is measured anew for other ROIs, and a camera's frames do not come again.
    bool goes_on_with(const Settings& settings) const {
        const bool is_file = in_force_.source.seekable && in_force_.source.frames;
        return (is_file ? have_same_traces : have_same_results)(settings, in_force_.settings);
    }
    void reorder_rows(const Settings& settings) {
        if (settings.rois == in_force_.settings.rois) return;
        const RoiOrder order = match_rois(trace_rois(in_force_.settings), trace_rois(settings));
        for (TraceRow& row : rows_) row.means = reordered(row.means, order);
    }

    std::atomic<bool> watched_ = false;
    std::mutex mutex_;
    Provenance in_force_;
    std::deque<TraceRow> rows_;
    std::shared_ptr<TraceLog> log_;
};

}  // namespace ringscope
