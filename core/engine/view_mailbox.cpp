#include "core/engine/view_mailbox.h"

#include <algorithm>
#include <utility>

namespace ringscope {
namespace {

/// A hidden or blocked window never reports its frame, and must not hold up the rows behind it.
constexpr std::chrono::seconds longest_wait_for_swap{2};
constexpr std::size_t most_trace_rows = 100'000;
constexpr std::size_t most_trace_values = 10'000'000;

}  // namespace

bool have_same_traces(const Settings& a, const Settings& b) {
    SourceSettings source = a.source;
    source.pixel_size_um = b.source.pixel_size_um;
    const auto same_shape = [](const Roi& x, const Roi& y) {
        return x.shape == y.shape && x.outlines == y.outlines;
    };
    return source == b.source && a.process == b.process && std::ranges::equal(a.rois, b.rois, same_shape);
}

ViewMailbox::Pending* ViewMailbox::pending_with(std::uint64_t ticket) {
    const auto found = std::find_if(pending_.rbegin(), pending_.rend(),
                                    [&](const Pending& pending) { return pending.ticket == ticket; });
    return ticket == 0 || found == pending_.rend() ? nullptr : &*found;
}

bool ViewMailbox::post(ViewFrame frame, std::optional<TimingRow> row) {
    const std::scoped_lock lock(mutex_);
    const bool was_empty = !newest_;
    frame.ticket = was_empty || row ? ++tickets_ : newest_->ticket;
    if (row) {
        if (!was_empty && newest_->ticket == counted_ticket_) {
            if (Pending* replaced = pending_with(counted_ticket_)) replaced->ticket = 0;
            row->drops.display = 1;
        }
        counted_ticket_ = frame.ticket;
        pending_.push_back({*row, frame.ticket, Clock::now()});
    }
    newest_ = std::move(frame);
    return was_empty;
}

void ViewMailbox::pass(const TimingRow& row) {
    const std::scoped_lock lock(mutex_);
    pending_.push_back({row});
}

std::vector<TimingRow> ViewMailbox::take_rows(bool all) {
    const std::scoped_lock lock(mutex_);
    const Clock::time_point overdue = Clock::now() - longest_wait_for_swap;
    std::vector<TimingRow> rows;
    while (!pending_.empty() && (all || pending_.front().ticket == 0 || pending_.front().posted < overdue)) {
        rows.push_back(pending_.front().row);
        pending_.pop_front();
    }
    return rows;
}

void ViewMailbox::add_trace(const Measurements& frame) {
    TraceRow row{frame.stamp.number, frame.stamp.time};
    row.means.reserve(frame.rois.size());
    for (const RoiMeans& means : frame.rois) row.means.push_back(means.result);
    const std::scoped_lock lock(mutex_);
    if (!accepts_traces_) return;
    if (traces_.size() >= most_trace_rows || traces_.size() * row.means.size() >= most_trace_values) {
        traces_.pop_front();
    }
    traces_.push_back(std::move(row));
}

void ViewMailbox::note_applied(const Settings& settings) {
    const std::scoped_lock lock(mutex_);
    applied_ = settings;
    accepts_traces_ = have_same_traces(wanted_, applied_);
}

void ViewMailbox::want_traces_for(const Settings& settings) {
    const std::scoped_lock lock(mutex_);
    if (!have_same_traces(wanted_, settings)) traces_.clear();
    wanted_ = settings;
    accepts_traces_ = have_same_traces(wanted_, applied_);
}

void ViewMailbox::clear() {
    const std::scoped_lock lock(mutex_);
    newest_.reset();
    traces_.clear();
}

std::optional<ViewFrame> ViewMailbox::take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(newest_, std::nullopt);
}

void ViewMailbox::report_shown(std::uint64_t ticket, Clock::time_point swapped) {
    const std::scoped_lock lock(mutex_);
    Pending* shown = pending_with(ticket);
    if (shown == nullptr) return;
    StageTimes& times = shown->row.times;
    const Milliseconds latency = std::max<Milliseconds>(swapped - shown->row.arrival, times.latency);
    times.display = latency - times.latency;
    times.latency = latency;
    shown->ticket = 0;
    // Frames that the view took earlier and never reported were replaced before they were drawn.
    for (auto earlier = pending_.begin(); &*earlier != shown; ++earlier) {
        if (std::exchange(earlier->ticket, 0) != 0) ++shown->row.drops.display;
    }
}

std::vector<TraceRow> ViewMailbox::take_traces() {
    std::deque<TraceRow> rows;
    {
        const std::scoped_lock lock(mutex_);
        rows.swap(traces_);
    }
    return {std::make_move_iterator(rows.begin()), std::make_move_iterator(rows.end())};
}

}  // namespace ringscope
