#include "core/sources/played_file.h"

#include <algorithm>

namespace ringscope {

void PlayedFile::follow(const Plan& plan) {
    plan_ = plan;
    next_ = needed_from(0);
    must_seek_ = true;
    if (!plan.resumes) recorded_up_to_ = members_recorded_up_to_ = 0;
}

std::int64_t PlayedFile::needed_from(std::int64_t frame) const {
    std::int64_t needed = plan_.history_from;
    if (frame < plan_.template_end) needed = std::min(needed, plan_.template_from);
    if (frame < plan_.baseline_end) needed = std::min(needed, plan_.baseline_from);
    return std::max(frame, needed);
}

FrameUse PlayedFile::use_of(std::int64_t frame) const {
    if (frame < plan_.shown_from) return FrameUse::history;
    if (frame == plan_.shown_from && plan_.resumes) return FrameUse::view;
    return frame < recorded_up_to_ ? FrameUse::unrecorded : FrameUse::all;
}

ReadResult PlayedFile::read(SlotSupply& slots, const std::stop_token& stop) {
    const Clock::time_point began = Clock::now();
    const bool is_new = use_of(next_) == FrameUse::all || use_of(next_) == FrameUse::unrecorded;
    if (is_new && next_ > goal) {
        if (!playing) return NoFrame{.retry_in = std::chrono::seconds(1)};
        if (began < due_) return NoFrame{.retry_in = due_ - began};
    }
    if (must_seek_) file_->seek(next_);
    must_seek_ = false;
    last_read_ = use_of(next_);
    ReadResult result = file_->read(slots, stop);
    if (auto* frame = std::get_if<Frame>(&result)) {
        frame->stamp.use = use_of(frame->stamp.number);
        next_ = frame->stamp.number + 1;
        if (frame->stamp.use == FrameUse::all) recorded_up_to_ = next_;
        if (is_new && paced_) keep_beat(began);
        must_seek_ = needed_from(next_) != next_;
        next_ = needed_from(next_);
    }
    return result;
}

std::optional<Frame> PlayedFile::take_member() {
    std::optional<Frame> member = file_->take_member();
    if (!member || last_read_ != FrameUse::all || member->stamp.sequence() < members_recorded_up_to_)
        return std::nullopt;
    members_recorded_up_to_ = member->stamp.sequence() + 1;
    return member;
}

// Small delays leave the beat as it is. A step or a pause starts a new one.
void PlayedFile::keep_beat(Clock::time_point began) {
    // At its own rate a time-lapse would look frozen.
    const double fps = info().fps.value_or(0) >= 1 ? *info().fps : 10;
    const auto interval = std::chrono::duration_cast<Clock::duration>(Seconds(1 / fps));
    const bool on_beat = began >= due_ && began < due_ + interval;
    due_ = (on_beat ? due_ : began) + interval;
}

}  // namespace ringscope
