#include "core/engine/processing.h"

#include <algorithm>
#include <utility>

namespace ringscope {
namespace {

/// A device that fails this often, with no good stretch between, will not get better.
constexpr int most_rebuilds_in_a_row = 3;
constexpr std::int64_t frames_of_a_good_stretch = 1000;

}  // namespace

Processing::Processing(EngineParts parts, std::stop_token stop)
    : parts_(std::move(parts)),
      stop_(std::move(stop)),
      keeper_(parts_.make_pipeline, JobBuilder(parts_.open, stop_), parts_.board),
      presenter_(parts_.mailbox, parts_.board),
      records_(parts_.board, parts_.chores) {}

bool Processing::advance() {
    if (rebuild_cause_) rebuild();
    // A file waits for a pipeline. A live source does not, and its frames are counted as they go by.
    const bool has_room =
        feed_ && (keeper_.is_ready() || source_->live) && in_flight_.size() < Pipeline::max_in_flight;
    std::optional<FeedEvent> event = has_room ? feed_->take() : std::nullopt;
    if (!event) {
        const bool busy = !in_flight_.empty();
        busy ? finish_oldest() : collect_timing(false);
        return busy;
    }
    if (auto* frame = std::get_if<FedFrame>(&*event)) {
        submit(std::move(*frame));
    } else if (const auto* end = std::get_if<FeedEnd>(&*event)) {
        reach_end(*end);
    } else {
        catch_up();
    }
    return true;
}

void Processing::submit(FedFrame fed) {
    const std::int64_t number = fed.frame.stamp.number;
    if (fed.source != source_ && std::exchange(source_, fed.source)->format != fed.source->format) {
        drain();
        keeper_.forget_job();
        configure(Settings(keeper_.settings()));
        if (!playing_ && source_->live) refresh_view();
    }
    if (!keeper_.is_ready()) return lose_frame(number);

    Extras extras;
    if (!fed.hidden) {
        if (std::exchange(history_is_new_, false)) parts_.recorder.note_history_restart(number);
        records_.add_raw({source_->format, fed.frame.slot.bytes()});
        extras = records_.extras();
        presenter_.add_wishes(extras);
    }
    in_flight_.push_back({number, fed.hidden, fed.drops});
    keeper_.pipeline().submit(std::move(fed.frame), extras);
}

void Processing::finish_oldest() {
    FrameResult result = keeper_.pipeline().wait_for_result();
    const InFlight frame = in_flight_.front();
    in_flight_.pop_front();
    playback_.note_result(result.measurements, frame.hidden);
    if (frame.hidden) return;

    ++frames_since_rebuild_;
    records_.add(result);
    if (!result.measurements.rois.empty()) parts_.mailbox.add_trace(result.measurements);
    parts_.board.count_frame(result.measurements.repeated);
    const TimingRow row = TimingRow::of(result.measurements, drops_since_last_row(frame.drops));
    presenter_.present(std::move(result), row);
    collect_timing(false);
}

void Processing::drain() {
    while (!in_flight_.empty()) finish_oldest();
}

Drops Processing::drops_since_last_row(Drops totals) {
    totals.recorder = parts_.recorder.lost();
    const Drops before = std::exchange(drops_so_far_, totals);
    return {.source = totals.source - before.source,
            .processing = totals.processing - before.processing,
            .recorder = std::max<std::int64_t>(0, totals.recorder - before.recorder)};
}

void Processing::collect_timing(bool all) {
    const std::vector<TimingRow> rows = parts_.mailbox.take_rows(all);
    parts_.board.add_timing(rows);
    records_.add_timing(rows);
}

void Processing::catch_up() {
    drain();
    playback_.note_caught_up();
    // The hidden frames' results lacked their history, so they are no guide to the range.
    if (std::exchange(contrast_is_due_, false)) keeper_.pipeline().retake_contrast();
    if (is_still() && !playback_.owes_frame()) redraw();
    show_preparing();
}

void Processing::reach_end(const FeedEnd& end) {
    drain();
    // A seek may aim beyond a file whose length is not known.
    const bool fell_short = playback_.is_catching_up();
    playback_.note_end();
    if (fell_short || presenter_.owes_snapshot()) redraw();
    if (records_.is_exporting()) collect_timing(true);
    records_.end();
    if (parts_.board.is_batch()) parts_.recorder.wait_until_finished();

    const bool loops = looping_ && playing_ && !ended_ && source_->seekable && playback_.next() > 1;
    if (end.failure.empty() && loops && can_play())
        return playback_.loop(keeper_.pipeline(), keeper_.job().recipe);
    if (!end.failure.empty()) parts_.board.fail(end.failure);
    if (!deferred_failure_.empty()) {
        parts_.board.with([&](StatusBoard::Facts& facts) { facts.status.failure = deferred_failure_; });
    }
    set_ended(true);
    show_preparing();
}

void Processing::lose_frame(std::int64_t number) {
    feed_->count_processing_drops(1);
    parts_.recorder.note_processing_drop(number);
}

void Processing::lose_pipeline() {
    // A file that can seek gives those frames again.
    for (const InFlight& frame : std::exchange(in_flight_, {})) {
        if (!source_->seekable) lose_frame(frame.number);
    }
    if (feed_) feed_->supply(nullptr, source_->format);
    keeper_.discard();
}

void Processing::recover(const std::string& device_error) {
    const bool loses_frames = !in_flight_.empty() && !source_->live && !source_->seekable;
    if (std::exchange(frames_since_rebuild_, 0) >= frames_of_a_good_stretch) recent_rebuilds_ = 0;
    if (++recent_rebuilds_ > most_rebuilds_in_a_row) {
        return give_up(device_error + " It failed again each time that processing was restarted.");
    }
    if (loses_frames && parts_.board.is_batch()) return give_up(device_error);
    lose_pipeline();
    rebuild_cause_ = device_error;
}

void Processing::give_up(const std::string& cause) {
    rebuild_cause_.reset();
    recent_rebuilds_ = 0;
    presenter_.cancel_snapshots();
    const bool recording = feed_ && source_->live && feed_->status().newest &&
                           parts_.recorder.status().state == RecordingStatus::State::recording;
    if (parts_.board.is_batch() && recording) {
        deferred_failure_ = cause;
        parts_.board.tell(Notice::Level::error, cause + " The recording goes on.");
    } else if (parts_.board.is_batch()) {
        parts_.recorder.stop();  // Or a run that never began would leave a recording behind.
        if (!stop_.stop_requested()) parts_.board.fail(cause);
    } else {
        parts_.board.fail(recording ? cause + " The recording goes on." : cause);
    }
    lose_pipeline();
    parts_.board.with([](StatusBoard::Facts& facts) { facts.preparing = false; });
}

void Processing::close() {
    drain();
    collect_timing(true);
    records_.end();
}

}  // namespace ringscope
