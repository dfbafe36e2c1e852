#include "core/recording/frame_selector.h"

#include <algorithm>
#include <cmath>

namespace ringscope {

FrameSelector::Verdict FrameSelector::judge(const FrameStamp& stamp, std::optional<double> fps,
                                            bool before_trigger) {
    // The first member of a set decides for the others.
    if (const auto& member = stamp.member; member && member->phase > 0)
        return !every_ || member->cycle == taken_cycle_ ? Verdict::take : Verdict::skip;
    const Verdict verdict = judge_by_time(stamp, fps, before_trigger);
    taken_cycle_ =
        stamp.member && verdict == Verdict::take ? std::optional(stamp.member->cycle) : std::nullopt;
    return verdict;
}

FrameSelector::Verdict FrameSelector::judge_by_time(const FrameStamp& stamp, std::optional<double> fps,
                                                    bool before_trigger) {
    const Seconds moment = stamp.time.value_or(stamp.arrival.time_since_epoch());
    if (judged_++ == 0 || moment - origin_ < now_) origin_ = moment - now_;
    now_ = moment - origin_;
    if (!before_trigger && !trigger_) trigger_ = now_;

    // Jitter and rounding must not make a frame that is due miss its turn.
    const Seconds slack(fps && *fps > 0 ? 0.1 / *fps : 1e-6);
    if (stop_after_ && since_trigger() > Seconds() && since_trigger() + slack >= *stop_after_)
        return Verdict::time_is_up;
    if (!every_ || *every_ <= slack) return Verdict::take;
    if (now_ + slack < due_) return Verdict::skip;
    due_ = *every_ * (std::floor((now_ + slack) / *every_) + 1);
    return Verdict::take;
}

std::optional<Seconds> FrameSelector::interval() const {
    if (judged_ < 2) return every_;
    return std::max(now_ / static_cast<double>(judged_ - 1), every_.value_or(Seconds()));
}

}  // namespace ringscope
