#include "core/sources/cameras/frame_ledger.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace ringscope {
namespace {

constexpr std::size_t gaps_remembered = 15;
constexpr std::size_t gaps_needed = 5;
// After this value, the counter of a GigE Vision 1 camera continues at 1.
constexpr std::uint64_t last_short_counter = 65'535;

}  // namespace

std::optional<std::int64_t> counter_steps(std::uint64_t from, std::uint64_t to) {
    if (to > from) return static_cast<std::int64_t>(to - from);
    const bool wrapped = from <= last_short_counter && from - to > last_short_counter / 2;
    if (wrapped) return std::max<std::int64_t>(1, static_cast<std::int64_t>(to + last_short_counter - from));
    return std::nullopt;
}

void FrameLedger::enter(FrameStamp& stamp) {
    if (!stamp.time) {
        stamp.time = stamp.arrival.time_since_epoch();
        stamp.clock = SourceClock::host;
    }
    const FrameStamp given = stamp;
    if (delivered_ == 0) {
        origin_ = *stamp.time;
        stamp.lost_before = 0;
    } else {
        const bool same_clock = !reconnected_ && stamp.clock == last_.clock && *stamp.time > *last_.time;
        const Seconds gap = same_clock ? *stamp.time - *last_.time : Seconds(stamp.arrival - last_.arrival);
        if (!same_clock) origin_ = *stamp.time - (elapsed_ + gap);
        const std::optional<std::int64_t> counted = counted_losses(stamp);
        const std::int64_t known = std::max(stamp.lost_before, counted.value_or(0));
        // A driver counts only the frames that reach it, so a gap in its stamps may show more.
        const bool is_exact = counted && stamp.clock != SourceClock::driver;
        stamp.lost_before = is_exact ? known : std::max(known, estimated_losses(stamp, gap));
        if (same_clock && regular_) {
            if (recent_gaps_.size() == gaps_remembered) recent_gaps_.erase(recent_gaps_.begin());
            recent_gaps_.push_back(gap / static_cast<double>(1 + known));
        }
    }
    elapsed_ = *stamp.time - origin_;
    stamp.time = elapsed_;
    stamp.number = delivered_++;
    stamp.after_outage = outage_;
    last_ = given;
    reconnected_ = outage_ = false;
}

std::optional<std::int64_t> FrameLedger::counted_losses(const FrameStamp& stamp) const {
    if (reconnected_ || !stamp.camera_number || !last_.camera_number) return std::nullopt;
    const auto steps = counter_steps(*last_.camera_number, *stamp.camera_number);
    return steps ? std::optional(*steps - 1) : std::nullopt;
}

std::int64_t FrameLedger::estimated_losses(const FrameStamp& stamp, Seconds gap) const {
    // Estimate from the gap only after an outage, or on the source's own clock. A restart that the user asked
    // for loses nothing, and arrival times on the host are too uneven to show a single lost frame.
    const bool can_estimate = outage_ || (!reconnected_ && stamp.clock != SourceClock::host);
    const auto usual = interval();
    if (!regular_ || !can_estimate || !usual) return 0;
    return std::max<std::int64_t>(0, std::llround(gap / *usual) - 1);
}

void FrameLedger::expect_rate(std::optional<double> fps) {
    if (fps != nominal_fps_) recent_gaps_.clear();
    nominal_fps_ = fps;
}

std::optional<Seconds> FrameLedger::interval() const {
    if (recent_gaps_.size() < gaps_needed) {
        return nominal_fps_ ? std::optional(Seconds(1 / *nominal_fps_)) : std::nullopt;
    }
    std::array<Seconds, gaps_remembered> sorted{};
    std::ranges::partial_sort_copy(recent_gaps_, sorted);
    // If a quarter of the frames keep the nominal rate, the camera runs at that rate and the longer gaps are
    // losses. Otherwise it has slowed down, and the median gap is its interval.
    const Seconds lower_quartile = sorted.at(recent_gaps_.size() / 4);
    if (nominal_fps_ && std::abs(lower_quartile.count() * *nominal_fps_ - 1) < 0.25)
        return Seconds(1 / *nominal_fps_);
    return sorted.at(recent_gaps_.size() / 2);
}

}  // namespace ringscope
