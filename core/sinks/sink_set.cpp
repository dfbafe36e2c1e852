#include "core/sinks/sink_set.h"

namespace ringscope {

SinkSet::SinkSet(NoticeQueue& notices, const std::function<void()>& frame_ready, Worker::Job wake)
    : notices_(notices), wake_(std::move(wake)), view_(std::make_shared<View>(frame_ready)) {
    if (frame_ready) add(traces_);
}

void SinkSet::add(std::shared_ptr<Sink> sink) {
    if (last_change_) sink->note_change(*last_change_);
    sinks_.insert(sinks_.begin(), std::move(sink));
}

void SinkSet::start_exports(ExportRequest request, std::int64_t first_frame) {
    finish_exports();
    waiting_exports_ = std::move(request);
    if (!last_change_) return;
    last_change_->frame = first_frame;
    open_exports();
}

void SinkSet::open_exports() {
    const ExportRequest request = std::exchange(waiting_exports_, {});
    const std::scoped_lock lock(exports_mutex_);
    for (const ExportKind& kind : export_table()) {
        if (!request.paths.contains(kind.name)) continue;
        const ExportQueue::Setup setup{kind, request.paths.at(kind.name), request.overwrite, wake_};
        exports_.push_back(std::make_unique<ExportQueue>(setup, *last_change_, notices_));
        for (const Marker& marker : request.markers) exports_.back()->note_marker(marker);
    }
}

void SinkSet::finish_exports() {
    collect_timing(true);
    waiting_exports_ = {};
    tell_exports(&Sink::end);
}

void SinkSet::close_exports(bool at_all_costs) {
    tell_exports(&ExportQueue::hurry, at_all_costs);
    for (; is_exporting(); poll_exports()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

void SinkSet::poll_exports() {
    const std::scoped_lock lock(exports_mutex_);
    bool one_failed = false;
    std::erase_if(exports_, [&](const auto& queue) {
        const bool is_over = !queue->poll();
        one_failed = one_failed || (is_over && queue->has_failed());
        return is_over;
    });
    const auto others = one_failed ? std::ranges::count_if(exports_, &ExportQueue::is_running) : 0;
    if (others > 0)
        notices_.add(Notice::Level::info,
                     others == 1 ? "The other export goes on." : "The other exports go on.");
}

void SinkSet::collect_timing(bool all) {
    for (const TimingRow& row : view_->take_timing_rows(all)) tell_all(&Sink::take_timing, row);
}

void SinkSet::note_new_source() {
    collect_timing(true);
    last_change_.reset();
    tell_all(&Sink::note_new_source);
}

void SinkSet::note_change(const Change& change) {
    last_change_ = change;
    tell_all(&Sink::note_change, change);
    open_exports();
}

bool SinkSet::wants_traces() const {
    const auto will_want = [&](const ExportKind& kind) {
        return kind.wants_traces && waiting_exports_.paths.contains(kind.name);
    };
    const std::scoped_lock lock(exports_mutex_);
    return std::ranges::any_of(export_table(), will_want) ||
           std::ranges::any_of(exports_, &Sink::wants_traces) ||
           std::ranges::any_of(sinks_, &Sink::wants_traces);
}

void SinkSet::take(FrameResult& result) {
    for (const auto& sink : sinks_) sink->react(result.measurements);
    tell_all(&Sink::take, result);
    collect_timing(false);
}

void SinkSet::end() {
    if (is_exporting()) collect_timing(true);
    tell_all(&Sink::end);
}

bool SinkSet::poll() {
    collect_timing(false);
    poll_exports();
    // By index, since a sink's poll may finish frames in flight and so come back to the other calls.
    for (std::size_t i = sinks_.size(); i-- > 0;) {
        if (!sinks_[i]->poll()) sinks_.erase(sinks_.begin() + static_cast<std::ptrdiff_t>(i));
    }
    return true;
}

}  // namespace ringscope
