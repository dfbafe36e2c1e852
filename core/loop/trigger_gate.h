#pragma once

#include <cstdint>
#include <optional>

#include "core/frame/frame.h"
#include "core/settings/settings.h"

namespace ringscope {

/// Decides, value by value, when a trace fires its trigger.
///
/// For `ROI>V` with hysteresis H, the first value above V is a crossing, and the next crossing needs a value
/// of V - H or less before it. A crossing fires unless the last firing is less than the refractory time ago.
/// `ROI<V` is the mirror image.
class TriggerGate {
public:
    /// `trigger` must have a rule. The value is that of the frame with this stamp.
    bool fires(const TriggerSettings& trigger, double value, const FrameStamp& stamp);

    /// The next value does not continue the trace, so it cannot be a crossing.
    void note_break() { state_ = State::unknown; }
    /// The source's times no longer continue. This computer's clock measures the rest of the refractory time.
    void note_time_jump() {
        if (last_firing_) last_firing_->time.reset();
    }

private:
    enum class State : std::uint8_t { ready, crossed, unknown };

    bool is_refractory(Seconds span, const FrameStamp& now) const;

    State state_ = State::ready;
    std::optional<FrameStamp> last_firing_;
};

}  // namespace ringscope
