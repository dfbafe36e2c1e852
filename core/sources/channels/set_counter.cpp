#include "core/sources/channels/set_counter.h"

#include <algorithm>
#include <utility>

#include "core/sources/cameras/frame_ledger.h"

namespace ringscope {

Turn TurnCounter::enter(const FrameStamp& stamp, std::int64_t set) {
    std::exchange(has_begun_, true) ? advance(stamp, set) : begin(stamp);
    last_counter_ = stamp.camera_number;
    restarted_ = false;
    Turn turn = Turn::of(count_, channels_);
    turn.doubt = doubt_;
    return turn;
}

void TurnCounter::begin(const FrameStamp& stamp) {
    if (!live_ || doubt_) return;
    // GigE Vision, whose cameras have a clock of their own, counts from 1. V4L2 and scripts count from 0.
    const std::uint64_t highest_first = stamp.clock == SourceClock::camera ? 1 : 0;
    if (!stamp.camera_number) doubt_ = {PhaseDoubt::Cause::no_counter};
    if (stamp.camera_number > highest_first) doubt_ = {PhaseDoubt::Cause::late_start};
}

void TurnCounter::advance(const FrameStamp& stamp, std::int64_t set) {
    using Cause = PhaseDoubt::Cause;
    // Some cameras send the same number with every frame.
    const bool has_counter = stamp.camera_number && last_counter_ && stamp.camera_number != last_counter_;
    const auto counted = has_counter ? counter_steps(*last_counter_, *stamp.camera_number) : std::nullopt;
    const std::int64_t told = 1 + stamp.lost_before;
    const bool is_exact = !live_ || counted == told;
    const bool counter_jumped = has_counter && counted.value_or(told + 1) > told;
    const bool restarted = restarted_ || (!is_exact && (stamp.after_outage || counter_jumped));

    // A multiple of every number of channels, which keeps an absurd step from overflowing the count.
    constexpr std::int64_t longest_step = std::int64_t{12} << 32;
    const std::int64_t cycle = count_ / channels_;
    count_ = std::max<std::int64_t>(count_ + std::max(told, counted.value_or(told)) % longest_step, 0);
    // Frames from both sides of a restart may have had the same light, so they never share a set.
    if (restarted && count_ / channels_ == cycle) count_ += channels_;

    if (restarted) {
        doubt_ = {Cause::restart, set};
    } else if (!is_exact && (!doubt_ || doubt_.cause == Cause::late_start)) {
        doubt_ = {has_counter ? Cause::estimated_loss : Cause::no_counter, set};
    }
}

SetCounter::Entry SetCounter::enter(const Turn& turn) {
    Entry entry{.set = set_};
    if (last_ && (turn.cycle != last_->cycle || turn.phase <= last_->phase)) {
        const std::int64_t cycles_between = turn.after_skip ? 0 : turn.cycle - last_->cycle - 1;
        entry.incomplete_before = (is_mid_set() ? 1 : 0) + std::max<std::int64_t>(cycles_between, 0);
        members_ = 0;
    }
    last_ = turn;
    entry.joins = turn.phase == members_;
    if (entry.joins) ++members_;
    entry.completes = entry.joins && members_ == channels_;
    if (entry.completes) ++set_;
    return entry;
}

}  // namespace ringscope
