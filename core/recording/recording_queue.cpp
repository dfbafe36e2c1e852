#include "core/recording/recording_queue.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/exports/output_guard.h"

namespace ringscope {

Segment* RecordingQueue::open_segment() const {
    return !segments_.empty() && segments_.back()->open ? segments_.back().get() : nullptr;
}

bool RecordingQueue::is_buffering() const {
    return pre_trigger_ > Seconds() && source_ && source_->live && store_failure_.empty();
}

FrameStore* RecordingQueue::store_if_armed() {
    if (!source_ || (!open_segment() && !is_buffering())) return nullptr;
    try {
        if (!store_) store_ = std::make_unique<FrameStore>(*source_, memory_bytes_, max_shared_);
    } catch (const Error& error) {
        store_failure_ = error.what();
        if (Segment* segment = open_segment()) {
            segment->account.failure = store_failure_;
            close(*segment);
        }
    }
    return store_.get();
}

void RecordingQueue::set_source(const SourceInfo& source) {
    std::unique_ptr<FrameStore> old_store;  // Unmapped after the lock is released.
    const std::scoped_lock lock(mutex_);
    source_ = source;
    old_store = std::move(store_);
    store_failure_.clear();
    buffer_.clear();
    forget_old_notes();
    lost_ = 0;
    processing_drops_ = {};
    // The new source may count from 0 again.
    for (SettingsNote& note : notes_) {
        note.frame = std::numeric_limits<std::int64_t>::min();
        note.provenance.source = source;
    }

    Segment* segment = open_segment();
    if (segment && segment->last_offered) {
        segment->is_continued = true;
        close(*segment);
        begin_segment(segment->span, true);
    } else if (segment) {
        segment->source = source;
        segment->notes.assign(notes_.begin(), notes_.end());
    }
}

std::optional<FrameLease> RecordingQueue::take_slot() {
    const std::scoped_lock lock(mutex_);
    FrameStore* store = store_if_armed();
    return store ? store->take() : std::nullopt;
}

std::optional<SharedFrame> RecordingQueue::deliver(SharedFrame frame, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    if (source_ && !source_->drops_frames())
        progress_.wait(lock, stop,
                       [&] { return !open_segment() || !store_ || queued_ < store_->capacity(); });
    FrameStore* store = store_if_armed();
    if (!store) return frame;

    SharedSlot slot;
    std::optional<SharedFrame> for_processing;
    const FrameStamp stamp = frame.stamp;
    if (store->owns(frame.slot)) {
        slot = std::move(frame.slot);
        if (!source_->drops_frames() || store->shared() < max_shared_)
            for_processing = SharedFrame{store->share(slot), stamp};
    } else {
        // The pipeline needs its slot back soon, and the recording must outlive the device.
        if (auto copy = store->take(); copy && copy->bytes().size() <= frame.slot.bytes().size()) {
            lock.unlock();
            std::copy_n(frame.slot.bytes().begin(), copy->bytes().size(), copy->bytes().begin());
            slot = std::move(*copy);
            lock.lock();
        }
        for_processing = std::move(frame);
    }

    if (Segment* segment = open_segment()) {
        offer(*segment, std::move(slot), stamp, false);
    } else if (is_buffering()) {
        keep_for_trigger(std::move(slot), stamp);
    }
    return for_processing;
}

void RecordingQueue::offer(Segment& segment, SharedSlot slot, const FrameStamp& stamp, bool before_trigger) {
    RecordingSpan& span = *segment.span;
    // A recording begins with a whole set, so that it has all of each frame that run.json speaks of.
    const int phase = stamp.member ? stamp.member->phase : 0;
    if (phase > 0 && !segment.last_offered && !segment.is_continuation) return;
    if (span.options.every && phase == 0 && !stamp.time && !source_->live) {
        segment.account.failure = time_lapse_needs_times;
        return close(segment);
    }
    const auto verdict = span.selector.judge(stamp, source_->fps, before_trigger);
    if (verdict == FrameSelector::Verdict::time_is_up) return close(segment);
    if (!before_trigger && !span.began) span.began = Clock::now();
    if (segment.last_offered && stamp.sequence() != segment.last_sequence + 1)
        segment.account.consecutive = false;
    // Frames that the source lost before the recording's first frame do not count against the recording.
    if (segment.last_offered || segment.is_continuation) {
        segment.gap.outage = segment.gap.outage || stamp.after_outage;
        for (std::int64_t* count :
             {&segment.gap.lost_by_source, &segment.account.lost_by_source, &span.totals.lost_by_source})
            *count += stamp.lost_before;
        if (stamp.member) segment.account.incomplete_sets += stamp.member->incomplete_before;
    }
    segment.last_offered = stamp.number;
    segment.last_sequence = stamp.sequence();

    if (verdict == FrameSelector::Verdict::skip) {
        ++segment.account.skipped;
        ++span.totals.skipped;
    } else if (!slot || (source_->drops_frames() && store_ && queued_ >= store_->capacity())) {
        ++segment.gap.lost_by_recorder;
        count_lost(segment, 1);
    } else {
        segment.frames.push_back({std::move(slot), stamp, std::exchange(segment.gap, {})});
        ++queued_;
        if (before_trigger) {
            ++segment.account.before_trigger;
        } else {
            ++span.taken_since_trigger;
        }
        if (segment.frames.size() == 1) work_.notify_one();
        const auto& limit = span.options.stop_after_frames;
        const bool ends_set = phase == source_->frames_per_set - 1;
        if (!before_trigger && limit && span.taken_since_trigger >= *limit && ends_set) close(segment);
    }
}

void RecordingQueue::count_lost(Segment& segment, std::int64_t frames) {
    for (std::int64_t* count : {&segment.account.lost, &segment.span->totals.lost, &lost_}) *count += frames;
}

void RecordingQueue::keep_for_trigger(SharedSlot slot, const FrameStamp& stamp) {
    if (!store_) return;
    buffer_.push_back({std::move(slot), stamp});
    while (stamp.arrival - buffer_.front().stamp.arrival > pre_trigger_) buffer_.pop_front();
    // A quarter stays free for the frames that come while the buffer is being written.
    const std::size_t most = store_->capacity() * 3 / 4;
    buffer_full_ = buffer_.size() + queued_ > most;
    while (!buffer_.empty() && buffer_.size() + queued_ > most) buffer_.pop_front();
    forget_old_notes();
}

void RecordingQueue::forget_old_notes() {
    const std::int64_t oldest =
        buffer_.empty() ? std::numeric_limits<std::int64_t>::max() : buffer_.front().stamp.number;
    while (notes_.size() > 1 && notes_[1].frame <= oldest) notes_.pop_front();
    processing_drops_.forget_before(oldest);
    while (!markers_.empty() && markers_.front().frame < oldest) markers_.pop_front();
}

void RecordingQueue::begin_segment(std::shared_ptr<RecordingSpan> span, bool is_continuation) {
    auto segment = std::make_unique<Segment>();
    segment->span = std::move(span);
    segment->is_continuation = is_continuation;
    segment->source = source_;
    segment->notes.assign(notes_.begin(), notes_.end());
    // The oldest note applies from the start, whatever its frame, because playback may have gone back since.
    if (!segment->notes.empty()) segment->notes.front().frame = std::numeric_limits<std::int64_t>::min();
    segment->markers.assign(markers_.begin(), markers_.end());
    segment->marked_up_to = marked_up_to_;
    segment->account.history_start = history_start_;
    segment->account.processing_drops = processing_drops_;
    segments_.push_back(std::move(segment));
    work_.notify_one();
}

void RecordingQueue::start(const RecordingOptions& options) {
    const std::scoped_lock lock(mutex_);
    if (open_segment()) return;
    store_failure_.clear();
    last_span_ = std::make_shared<RecordingSpan>(RecordingSpan{options, FrameSelector(options)});
    last_span_->totals.path = options.path;
    begin_segment(last_span_, false);
    for (QueuedFrame& frame : buffer_) offer(*segments_.back(), std::move(frame.slot), frame.stamp, true);
    buffer_.clear();
    forget_old_notes();
}

void RecordingQueue::close(Segment& segment) {
    if (!segment.open) return;
    segment.open = false;
    segment.closed_at = Clock::now();
    RecordingSpan& span = *segment.span;
    span.totals.elapsed = span.selector.since_trigger();
    work_.notify_one();
    progress_.notify_all();
}

void RecordingQueue::stop() {
    const std::scoped_lock lock(mutex_);
    if (Segment* segment = open_segment()) close(*segment);
}

void RecordingQueue::wait_until_finished() {
    std::unique_lock lock(mutex_);
    progress_.wait(lock, [&] { return segments_.empty() || segments_.front()->open; });
}

void RecordingQueue::set_pre_trigger(Seconds span) {
    const std::scoped_lock lock(mutex_);
    pre_trigger_ = span;
    if (is_buffering()) return;
    buffer_.clear();
    forget_old_notes();
    work_.notify_one();
}

RecordingStatus RecordingQueue::status() const {
    using State = RecordingStatus::State;
    const std::scoped_lock lock(mutex_);
    RecordingStatus status = last_span_ ? last_span_->totals : RecordingStatus();
    status.state = is_buffering() ? State::buffering : State::off;
    if (!segments_.empty()) status.state = open_segment() ? State::recording : State::finishing;
    if (open_segment() && last_span_->began) {
        status.elapsed =
            source_->live ? Seconds(Clock::now() - *last_span_->began) : last_span_->selector.since_trigger();
    }
    if (!open_segment()) status.disk_time_left.reset();
    if (!buffer_.empty()) {
        status.buffered = buffer_.back().stamp.arrival - buffer_.front().stamp.arrival;
        status.buffer_full = buffer_full_;
    }
    // A file waits for the disk, so its full queue is no danger.
    if (store_ && source_->live)
        status.queue_fill =
            std::min(1.0, static_cast<double>(queued_) / static_cast<double>(store_->capacity()));
    if (status.failure.empty()) status.failure = store_failure_;
    return status;
}

std::int64_t RecordingQueue::lost() const {
    const std::scoped_lock lock(mutex_);
    return lost_;
}

void RecordingQueue::add_marker(const Marker& marker) {
    const std::scoped_lock lock(mutex_);
    const auto owner = std::ranges::find_if(segments_, [&](const auto& segment) {
        return segment->open || (segment->awaits_markers() && marker.frame <= segment->last_offered);
    });
    if (owner != segments_.end()) {
        (*owner)->markers.push_back(marker);
    } else if (!buffer_.empty()) {
        markers_.push_back(marker);
    }
}

void RecordingQueue::await_markers_after(std::optional<std::int64_t> frame) {
    const std::scoped_lock lock(mutex_);
    marked_up_to_ = frame;
    for (const auto& segment : segments_) {
        // Once the numbers have gone back, they no longer mean the frames of a closed segment.
        const bool goes_on = segment->open || (segment->marked_up_to && frame >= segment->marked_up_to);
        segment->marked_up_to = goes_on ? frame : std::nullopt;
        if (segment->is_complete()) work_.notify_one();
    }
}

void RecordingQueue::note_settings(std::int64_t frame, const Provenance& provenance) {
    SettingsNote note{frame, provenance};
    const auto add_to = [&](auto& notes) {
        if (!notes.empty() && notes.back().frame == frame) notes.pop_back();
        notes.push_back(note);
    };
    const std::scoped_lock lock(mutex_);
    for (const auto& segment : segments_) {
        if (!segment->covers(frame)) continue;
        add_to(segment->notes);
        segment->notes.back().after_jump = !segment->account.consecutive;
    }
    add_to(notes_);
    forget_old_notes();
}

void RecordingQueue::note_history_restart(std::int64_t frame) {
    const std::scoped_lock lock(mutex_);
    history_start_ = frame;
    for (const auto& segment : segments_) {
        if (segment->covers(frame)) segment->account.history_start = frame;
    }
}

void RecordingQueue::note_processing_drop(std::int64_t frame) {
    const std::scoped_lock lock(mutex_);
    processing_drops_.add(frame);
    forget_old_notes();
    for (const auto& segment : segments_) {
        if (segment->covers(frame)) segment->account.processing_drops.add(frame);
    }
}

std::optional<RecordingQueue::SegmentPlan> RecordingQueue::wait_for_segment(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (segments_.empty()) {
        if (!work_.wait(lock, stop, [&] { return !segments_.empty() || (store_ && !is_buffering()); }))
            return std::nullopt;
        if (!segments_.empty()) break;
        // Unmapping gigabytes takes a while, so it happens here and not under the lock.
        std::unique_ptr<FrameStore> unused = std::move(store_);
        lock.unlock();
        unused.reset();
        lock.lock();
    }
    const Segment& segment = *segments_.front();
    SegmentPlan plan{segment.span->options, segment.is_continuation};
    if (!notes_.empty()) plan.inputs = inputs_of(notes_.back().provenance.settings);
    return plan;
}

RecordingQueue::Batch RecordingQueue::wait_for_batch() {
    // Small frames go to the disk together, in one call.
    constexpr std::size_t batch_bytes = std::size_t{1} << 20;
    constexpr std::size_t batch_frames = 256;

    std::unique_lock lock(mutex_);
    Segment& segment = *segments_.front();
    work_.wait_for(lock, std::chrono::milliseconds(100),
                   [&] { return segment.is_complete() || !segment.frames.empty(); });
    // A frame's time normally ends a timed recording. If no frames come, end it by the clock.
    const RecordingSpan& span = *segment.span;
    if (span.began && span.options.stop_after && segment.source->live &&
        Clock::now() - *span.began > *span.options.stop_after + Seconds(2)) {
        close(segment);
    }

    Batch batch{.source = segment.source};
    for (std::size_t bytes = 0;
         !segment.frames.empty() && bytes < batch_bytes && batch.frames.size() < batch_frames;) {
        bytes += segment.frames.front().slot.bytes().size();
        batch.frames.push_back(std::move(segment.frames.front()));
        segment.frames.pop_front();
    }
    if (!batch.frames.empty() || segment.account.recorded > 0) {
        batch.notes = std::exchange(segment.notes, {});
        batch.markers = std::exchange(segment.markers, {});
    }
    batch.is_last = segment.is_complete() && segment.frames.empty();
    return batch;
}

void RecordingQueue::account_for_batch(Batch batch, std::int64_t recorded_so_far) {
    const std::size_t frames = batch.frames.size();
    batch.frames.clear();
    const std::scoped_lock lock(mutex_);
    Segment& segment = *segments_.front();
    const std::int64_t written = recorded_so_far - segment.account.recorded;
    segment.account.recorded = recorded_so_far;
    segment.span->totals.recorded += written;
    count_lost(segment, static_cast<std::int64_t>(frames) - written);
    queued_ -= frames;
    progress_.notify_all();
}

void RecordingQueue::note_disk(const std::filesystem::path& path, std::optional<std::uintmax_t> free_bytes) {
    const std::scoped_lock lock(mutex_);
    const Segment& segment = *segments_.front();
    RecordingStatus& totals = segment.span->totals;
    totals.path = path;
    const auto interval = segment.span->selector.interval();
    if (!free_bytes || !interval || !segment.source) return;
    constexpr std::size_t directory_and_row_bytes = 300;
    const std::uintmax_t room =
        *free_bytes / (segment.source->member_format().bytes() + directory_and_row_bytes);
    totals.disk_time_left = *interval / segment.source->frames_per_set *
                            static_cast<double>(room - std::min<std::uintmax_t>(room, queued_));
}

void RecordingQueue::fail(const std::string& failure) {
    const std::scoped_lock lock(mutex_);
    const std::shared_ptr<RecordingSpan> span = segments_.front()->span;
    span->totals.failure = failure;
    segments_.front()->account.failure = failure;
    for (const auto& segment : segments_) {
        if (segment->span != span) continue;
        close(*segment);
        count_lost(*segment, std::ssize(segment->frames));
        queued_ -= segment->frames.size();
        segment->frames.clear();
        segment->is_continued = false;
    }
    while (segments_.size() > 1 && segments_[1]->span == span) segments_.erase(segments_.begin() + 1);
}

RecordingQueue::Outcome RecordingQueue::outcome() const {
    const std::scoped_lock lock(mutex_);
    return {segments_.front()->account, segments_.front()->is_continued};
}

void RecordingQueue::retire_segment() {
    const std::scoped_lock lock(mutex_);
    segments_.pop_front();
    progress_.notify_all();
}

}  // namespace ringscope
