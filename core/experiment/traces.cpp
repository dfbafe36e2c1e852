#include "core/experiment/traces.h"

#include <cmath>

#include "core/experiment/run_file.h"
#include "core/replay/replay.h"
#include "core/settings/limits.h"
#include "core/traces/chosen_traces.h"
#include "core/traces/trace_collector.h"
#include "core/traces/trace_rois.h"

namespace ringscope {
namespace {

class MeasurementSink final : public Sink {
public:
    void note_change(const Change& change) override { note(change); }
    bool wants_traces() const override { return true; }
    void take(FrameResult& result) override { measure(result.measurements); }
    void note_repeat() override {
        if (count_repeat) count_repeat();
    }

    std::function<void(const Change&)> note;
    std::function<void(const Measurements&)> measure;
    std::function<void()> count_repeat;
};

}  // namespace

std::string trace_file(const Settings& wanted, const std::optional<Route>& route, const StreamSetup& setup,
                       std::function<void(const Change&)> note, std::function<void(const Measurements&)> take,
                       const std::function<bool()>& is_cancelled, std::function<void()> note_repeat) {
    const auto sink = std::make_shared<MeasurementSink>();
    sink->note = std::move(note);
    sink->measure = std::move(take);
    sink->count_repeat = std::move(note_repeat);
    return scan_file(wanted, route, setup, sink, is_cancelled);
}

struct Traces::Scan {
    /// Shows the frames as they come, and then the finished traces.
    void read(const Settings& settings, const std::optional<Route>& route, const StreamSetup& setup,
              const std::stop_token& stop) {
        TraceCollector collector;
        RoiOrder order;
        const auto note = [&](const Change& change) {
            collector.note_change(change.provenance);
            order = match_rois(trace_rois(change.provenance.settings), all_trace_rois(settings));
        };
        const auto take = [&](const Measurements& frame) {
            collector.take(frame);
            TraceRow row = TraceRow::of(frame);
            row.means = reordered(row.means, order);
            const std::scoped_lock lock(mutex);
            history.add(row);
        };
        const auto is_cancelled = [&] { return cancelled || stop.stop_requested(); };
        std::string trouble = trace_file(settings, route, setup, note, take, is_cancelled);
        if (is_cancelled()) return end_with({}, std::move(trouble));
        end_with(with_traces_of(collector.traces(TraceCollector::BaselineFrames::filled),
                                all_trace_rois(settings)),
                 std::move(trouble));
    }

    void end_with(TraceSet set, std::string trouble) {
        TraceHistory whole = TraceHistory::of(set);
        const std::scoped_lock lock(mutex);
        history = std::move(whole);
        if (!set.frames.empty()) finished = std::make_shared<const TraceSet>(std::move(set));
        failure = std::move(trouble);
    }

    std::atomic<bool> cancelled = false;
    std::mutex mutex;
    TraceHistory history;
    std::shared_ptr<const TraceSet> finished;
    std::optional<std::string> failure;  ///< Set at the end; empty if all went well.
};

void Traces::set_watched(bool watched) {
    watched_ = watched;
    stream_.watch_traces(watched && !file_frames_);
}

bool Traces::update() {
    const StreamStatus status = stream_.status();
    Settings settings = stream_.settings();
    const auto& source = status.source;
    file_frames_ = source && !source->live && source->seekable ? source->frames : std::nullopt;
    const bool restarts = generation_ != status.generation ||
                          !(file_frames_ ? have_same_traces : have_same_results)(settings, subject_);
    const bool has_other_rois = settings.rois != subject_.rois;
    const bool has_other_events = settings.traces.event_threshold != subject_.traces.event_threshold;
    generation_ = status.generation;
    subject_ = std::move(settings);
    if (restarts) restart();
    if (restarts || has_other_rois) rois_ = trace_rois(subject_);
    if (has_other_events) scan_due_ = file_frames_.has_value();

    const bool scan_changed = collect_scan();
    // A scan waits for the next call, or an arrow key that is held down would start one after another.
    const bool may_scan = !scan_ && !restarts && status.state > RunState::preparing;
    if (scan_due_ && may_scan && (watched_ || !traced_rois(subject_).empty())) start_scan(status.route);

    std::vector<TraceRow> rows = stream_.take_traces();
    if (file_frames_) {
        if (!restarts && !scan_changed && !has_other_rois) return false;
        scanned_order_ = match_rois(all_trace_rois(subject_), rois_);
        history_ = scanned_;
        history_.reorder(scanned_order_);
        return true;
    }
    if (restarts || has_other_rois) follow_live_rois();
    for (TraceRow& row : rows) {
        row.means.resize(live_columns_.size());
        history_.add(row);
    }
    return restarts || has_other_rois || has_other_events || !rows.empty();
}

void Traces::restart() {
    history_ = scanned_ = {};
    live_columns_.clear();
    finished_.reset();
    failure_.clear();
    scan_due_ = file_frames_.has_value();
    if (scan_) scan_->cancelled = true;
}

// A deleted ROI keeps its column for as long as the history has values in it.
void Traces::follow_live_rois() {
    RoiOrder order = match_rois(live_columns_, rois_);
    std::vector<bool> goes_on(live_columns_.size());
    for (const auto column : order) {
        if (column) goes_on[*column] = true;
    }
    std::vector<Roi> columns = rois_;
    for (std::size_t old = 0; old < live_columns_.size() && columns.size() < rois_.size() + max_rois; ++old) {
        const auto has_value = [old](const TraceHistory::Sample& sample) {
            return !std::isnan(sample.rois[old].lo);
        };
        if (goes_on[old] || std::ranges::none_of(history_.samples(), has_value)) continue;
        order.emplace_back(old);
        columns.push_back(std::move(live_columns_[old]));
    }
    history_.reorder(order);
    live_columns_ = std::move(columns);
}

void Traces::start_scan(const std::optional<Route>& route) {
    scan_due_ = false;
    scan_ = std::make_shared<Scan>();
    scan_->history = scanned_;
    worker_.post([scan = scan_, settings = subject_, route, setup = stream_.setup(),
                  stop = worker_.stop_token(), known = finished_, trouble = failure_] {
        try {
            if (!known) return scan->read(settings, route, setup, stop);
            // Only the events' threshold has changed.
            TraceSet set = *known;
            for (Trace& trace : set.traces)
                trace.events = find_events(trace.values, set.times_s, settings.traces.event_threshold);
            scan->end_with(std::move(set), trouble);
        } catch (const std::exception& error) {
            scan->end_with({}, error.what());
        }
    });
}

bool Traces::collect_scan() {
    if (!scan_) return false;
    const std::shared_ptr<Scan> scan = scan_;
    const std::scoped_lock lock(scan->mutex);
    if (scan->failure) scan_.reset();
    if (scan->cancelled) return false;
    scanned_ = scan->history;
    if (!scan->failure) return true;
    finished_ = scan->finished;
    failure_ = *scan->failure;
    return true;
}

std::optional<TraceHistory> Traces::detail(Range x) const {
    if (!finished_ || finished_->frames.size() <= TraceHistory::capacity) return std::nullopt;
    const TraceSet& set = *finished_;
    const auto frames_before = [&](double limit) {
        return static_cast<std::size_t>(
            set.times_s.empty() ? std::ranges::lower_bound(set.frames, std::ceil(limit)) - set.frames.begin()
                                : std::ranges::lower_bound(set.times_s, limit) - set.times_s.begin());
    };
    // With a frame beyond each end, so that the lines reach the edges.
    const std::size_t first = std::max<std::size_t>(frames_before(x.lo), 1) - 1;
    const std::size_t end = std::min(frames_before(x.hi) + 1, set.frames.size());
    constexpr std::size_t values_without_delay = 5'000'000;
    const bool is_slow = (end - first) * set.traces.size() > values_without_delay;
    if (is_slow && end - first > set.frames.size() / 4) return std::nullopt;
    TraceHistory stretch = TraceHistory::of(set, first, end);
    stretch.reorder(scanned_order_);
    return stretch;
}

std::vector<Vertex> Traces::events(std::size_t trace) const {
    std::vector<Vertex> peaks;
    if (file_frames_) {
        if (!finished_ || !scanned_order_.at(trace)) return peaks;
        for (const TraceEvent& event : finished_->traces.at(*scanned_order_[trace]).events)
            peaks.push_back({x_in(*finished_, event.index), event.amplitude});
        return peaks;
    }
    std::vector<double> values;
    for (const TraceHistory::Sample& sample : history_.samples()) {
        if (sample.frames > 1) return peaks;
        values.push_back(sample.rois.at(trace).lo);
    }
    for (const TraceEvent& event : find_events(values, {}, subject_.traces.event_threshold))
        peaks.push_back({history_.samples()[event.index].x, event.amplitude});
    return peaks;
}

}  // namespace ringscope
