#include "core/experiment/processor.h"

#include <algorithm>

#include "core/base/heap.h"
#include "core/replay/replay.h"

namespace ringscope {
namespace {

bool is_for_sinks(const FrameStamp& stamp) {
    return stamp.use == FrameUse::all || stamp.use == FrameUse::unrecorded;
}

}  // namespace

Processor::Processor(SharedState& shared) : shared_(shared) {
    worker_.repeat([this] {
        Clock::duration sleep{};
        survive([&] { sleep = advance(); });
        return sleep;
    });
}

// A frame's way. Up to three frames overlap: one goes up while another is computed and a third comes back.

Clock::duration Processor::advance() {
    sinks_.poll();
    const Milliseconds delay = frame_cost_ * static_cast<double>(in_flight_.size());
    std::optional<FrameQueue::Item> item =
        may_take_frame(delay) ? capture_->frames()->take(delay) : std::nullopt;
    if (!item && in_flight_.empty()) return rest();
    if (!item) {
        finish_oldest();
    } else if (auto* captured = std::get_if<CapturedFrame>(&*item)) {
        submit(std::move(*captured));
    } else {
        reach_end(std::get<SourceEnd>(*item));
    }
    return {};
}

bool Processor::may_take_frame(Milliseconds delay) const {
    if (!capture_ || in_flight_.size() == Pipeline::max_in_flight) return false;
    // A live frame is better left in the queue, where a newer one can replace it, than behind slow kernels.
    if (source_->drops_frames()) return delay < FrameQueue::longest_wait / 2;
    return (pipeline_.is_ready() || source_->live) && !sinks_.holds_back_source();
}

void Processor::submit(CapturedFrame captured) {
    const FrameStamp stamp = captured.frame.stamp;
    const bool format_changed = captured.source->format != source_->format;
    source_ = std::move(captured.source);
    if (format_changed) configure(Settings(pipeline_.in_force().settings), true);
    if (!pipeline_.is_ready()) return capture_->frames()->count_drop(stamp.number);
    if (!prepare_for(stamp) || skip_if_repeated(captured.frame)) return;
    if (pipeline_.offer_for_alignment({source_->format, captured.frame.slot.bytes()}))
        configure(Settings(pipeline_.in_force().settings), false, true);

    Extras extras;
    if (stamp.use != FrameUse::history) {
        // The results of frames that only rebuilt the history were no guide to the range.
        if (contrast_is_due_ && last_submitted_.use == FrameUse::history) retake_contrast();
        contrast_is_due_ = false;
        sinks_.add_wishes(extras);
        pipeline_.add_wishes(extras);
    }
    if (is_for_sinks(stamp)) {
        if (history_is_new_) shared_.recorder.note_history_restart(stamp.number);
        history_is_new_ = false;
        sinks_.take_raw({source_->format, captured.frame.slot.bytes()});
    }
    frame_interval_ = stamp.arrival - last_submitted_.arrival;
    last_submitted_ = stamp;
    in_flight_.push_back({stamp, captured.drops});
    pipeline_->submit(std::move(captured.frame), extras);
}

void Processor::finish_oldest() {
    FrameResult result = pipeline_->wait_for_result();
    auto [stamp, drops] = in_flight_.front();
    in_flight_.pop_front();
    const StageTimes& times = result.measurements.times;
    frame_cost_ = times.latency - times.wait;
    finish_traces(result.measurements);
    pipeline_.inspect(result.measurements);
    if (stamp.use == FrameUse::view) sinks_.view().take_again(result);
    if (is_for_sinks(stamp)) {
        drops.recorder = shared_.recorder.lost();
        result.drops = drops.since(drops_so_far_);
        drops_so_far_ = drops;
        next_frame_ = stamp.number + 1;
        ++frames_since_rebuild_;
        shared_.with([&](SharedState::Facts& facts) {
            ++facts.status.frames_processed;
            facts.status.frames_repeated = repeats_.note(result.measurements, source_->seekable);
        });
        keep_template(result.measurements);
        keep_baseline(result.measurements);
        sinks_.take(result);
    }
    publish();
}

void Processor::reach_end(const SourceEnd& end) {
    drain();
    // A seek may aim beyond the end of a file whose length is not known. The last frame is shown instead.
    if (last_submitted_.use == FrameUse::history) {
        last_submitted_.use = FrameUse::view;
        next_frame_ = last_submitted_.number + 1;
        redraw();
    }
    const bool is_news = !ended_;
    ended_ = true;
    source_failure_ = end.failure;
    if (is_news) sinks_.end();
}

Clock::duration Processor::rest() {
    publish();
    // If frames are coming, the next one brings the view up to date at no cost.
    const Clock::duration until_redraw =
        last_submitted_.arrival + std::chrono::milliseconds(50) - Clock::now();
    if (sinks_.view().is_stale()) {
        if (until_redraw > Clock::duration::zero()) return until_redraw;
        redraw();
    }
    return std::min<Clock::duration>(std::chrono::milliseconds(ended_ && shared_.is_batch() ? 2 : 100),
                                     until_next_frame());
}

// Waking a thread takes a GPU's whole time for a frame, so this one is awake when a camera's frame is due.
Clock::duration Processor::until_next_frame() const {
    using namespace std::chrono_literals;
    const Clock::duration until_due = last_submitted_.arrival + frame_interval_ - Clock::now();
    const bool is_worth_it = pipeline_.is_ready() && source_->live && frame_interval_ > 8ms &&
                             !pipeline_.in_force().route->device.is_cpu;
    if (!is_worth_it || until_due < -250us) return Clock::duration::max();
    return std::max<Clock::duration>(until_due - 450us, {});
}

void Processor::publish() {
    // A batch run has ended only once its files are complete.
    const auto is_writing = [&] {
        return sinks_.is_exporting() || shared_.recorder.status().state == RecordingStatus::State::finishing;
    };
    const bool ended = ended_ && !(shared_.is_batch() && is_writing());
    if (ended && !source_failure_.empty()) shared_.fail(std::exchange(source_failure_, {}));
    const auto update = [&](SharedState::Facts& facts) {
        facts.ended = ended;
        facts.preparing = contrast_is_due_ && last_submitted_.use == FrameUse::history;
        facts.status.exporting = sinks_.is_exporting();
    };
    ended ? shared_.announce(update) : shared_.with(update);
}

// Between frames.

bool Processor::post(Request request, std::string_view topic) {
    const auto serve = [this, run = std::move(request)] {
        survive([this] { drain(); });
        survive([&] { run(*this); });
        publish();
    };
    return worker_.post(serve, topic);
}

void Processor::drain() {
    while (!in_flight_.empty()) finish_oldest();
}

void Processor::apply(const Settings& settings) {
    const bool is_new_source = std::exchange(source_is_new_, false);
    configure(settings, is_new_source);
    if (!is_new_source) return;
    pipeline_->restart_history();
    pipeline_->restart_baseline();
    pipeline_->retake_contrast();
    trim_heap();
}

void Processor::take_source(const std::shared_ptr<Capture>& capture) {
    if (capture == capture_) return;
    source_is_new_ = true;
    capture_ = capture;
    source_ = capture->frames()->status().info;
    last_submitted_ = {};
    pipeline_.notes().camera.reset();
    pipeline_.replayed_frame = 0;
    next_frame_ = 0;
    drops_so_far_ = {};
    repeats_ = skipped_repeats_ = {};
    ended_ = false;
    source_failure_.clear();
    sinks_.note_new_source();
    shared_.with([&](SharedState::Facts& facts) {
        facts.frames = capture->frames();
        facts.ended = false;
        facts.preparing = true;
        facts.status = {.generation = facts.status.generation + 1,
                        .refusals = facts.status.refusals,
                        .colours = facts.status.colours,
                        .route = facts.status.route,
                        .devices = facts.status.devices,
                        .exporting = facts.status.exporting};
    });
}

void Processor::configure(const Settings& settings, bool history_begins, bool is_replayed) {
    drain();
    if (history_begins) pipeline_.forget_job();
    const bool was_ready = pipeline_.is_ready();
    const Provenance before = pipeline_.in_force();
    if (!was_ready || settings.process != before.settings.process ||
        settings.transfer != before.settings.transfer) {
        shared_.with([](SharedState::Facts& facts) { facts.preparing = true; });
    }
    FrameQueue& frames = *capture_->frames();
    pipeline_.traces_are_wanted = sinks_.wants_traces();
    pipeline_.apply(settings, *source_, frames.capture_slots());
    if (!frames.status().failed)
        shared_.with([](SharedState::Facts& facts) { facts.status.failure.clear(); });

    const Provenance& now = pipeline_.in_force();
    Change::History history = Change::History::kept;
    if (!was_ready || before.recipe != now.recipe || before.route->device.index != now.route->device.index ||
        !have_same_course(before.settings, now.settings)) {
        history = history_begins || is_replayed ? Change::History::begins : Change::History::lost;
        pipeline_.notes().history_from = next_frame_;
        carry_template_over(before, history_begins);
        note_baseline_restart();
        frame_cost_ = FrameQueue::longest_wait;
        contrast_is_due_ = !history_begins;
        last_pixels_.clear();
    }
    if (!now.settings.process.skip_repeats) last_pixels_.clear();
    traces_.configure(now, source_->seekable && next_frame_ > 0 && !is_replayed);
    if (history_begins) traces_.restart();
    shared_.recorder.note_settings(next_frame_, now);
    // A short file may be recorded whole before its first frame is submitted.
    if (history_is_new_ && !source_->live) shared_.recorder.note_history_restart(next_frame_);
    sinks_.note_change({next_frame_, now, history});
    frames.supply(pipeline_->slots(), source_->format);
}

void Processor::redraw() {
    if (!pipeline_.is_ready() || last_submitted_.use == FrameUse::history) return;
    Extras extras;
    sinks_.view().add_wishes(extras);
    pipeline_.add_wishes(extras);
    auto result = pipeline_->redraw(extras);
    if (!result) return;
    traces_.finish_again(result->measurements);
    pipeline_.inspect(result->measurements);
    sinks_.view().take_again(*result);
}

void Processor::retake_contrast() {
    if (!pipeline_.is_ready()) return;
    drain();
    pipeline_->retake_contrast();
    contrast_is_due_ = last_submitted_.use == FrameUse::history;
}

void Processor::note_restart(std::int64_t frame) {
    ++seeks_;
    history_is_new_ = true;
    last_pixels_.clear();
    traces_.restart();
    if (frame == next_frame_) return;
    next_frame_ = frame;
    ended_ = false;
    source_failure_.clear();
    shared_.with([](SharedState::Facts& facts) { facts.status.failure.clear(); });
}

void Processor::finish() {
    worker_.request_stop();
    post([this](Processor&) {
        // So that the exports end with the same frame as the recording.
        while ((shared_.is_batch() || sinks_.is_exporting()) && advance() == Clock::duration::zero()) {
        }
    });
    post([this](Processor&) {
        sinks_.collect_timing(true);
        sinks_.end();
        sinks_.close_exports(false);
        pipeline_.discard();
    });
    worker_.finish();
}

}  // namespace ringscope
