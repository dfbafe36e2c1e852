#include "core/loop/trigger_gate.h"

#include <cmath>

namespace ringscope {

bool TriggerGate::fires(const TriggerSettings& trigger, double value, const FrameStamp& stamp) {
    if (std::isnan(value)) return false;
    const TriggerSettings::Rule& rule = trigger.rule.value();
    const double sign = rule.rising ? 1 : -1;
    const double hysteresis = trigger.hysteresis.value_or(std::abs(rule.threshold) / 10);
    const bool is_beyond = sign * value > sign * rule.threshold;
    const bool is_back = sign * value <= sign * rule.threshold - hysteresis;

    const bool crosses = state_ == State::ready && is_beyond;
    if (is_beyond) {
        state_ = State::crossed;
    } else if (is_back || state_ == State::unknown) {
        state_ = State::ready;
    }
    if (!crosses || is_refractory(Seconds(trigger.refractory_s.value_or(0)), stamp)) return false;
    last_firing_ = stamp;
    return true;
}

bool TriggerGate::is_refractory(Seconds span, const FrameStamp& now) const {
    // Frames that are exactly the refractory time apart may both fire, however their times were rounded.
    constexpr Seconds rounding{1e-9};
    if (!last_firing_) return false;
    const bool has_source_times = now.time && last_firing_->time && *now.time >= *last_firing_->time;
    const Seconds elapsed =
        has_source_times ? *now.time - *last_firing_->time : Seconds(now.arrival - last_firing_->arrival);
    return elapsed + rounding < span;
}

}  // namespace ringscope
