#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/frame/frame.h"

namespace ringscope {

/// How many frames lie between two values of a camera's counter, which may have wrapped. Nothing if it has
/// stood still or gone back.
std::optional<std::int64_t> counter_steps(std::uint64_t from, std::uint64_t to);

/// Numbers a live source's frames, keeps their time running across connections, and counts what was lost:
/// exactly where the camera has a counter, and otherwise from gaps in time.
class FrameLedger {
public:
    /// Takes a stamp with the connection's own time, counter and dropped frames, and gives it the run's
    /// number, time and losses.
    void enter(FrameStamp& stamp);

    /// Sets the rate that is assumed until enough frames have come to measure it.
    void expect_rate(std::optional<double> fps);
    /// Pass false while frames come on a trigger or from a file. A gap in time then does not count as a loss.
    void set_regular(bool regular) { regular_ = regular; }
    /// Call when the connection is replaced, because its clock and counter start again.
    void note_new_connection() { reconnected_ = true; }
    void note_outage() { outage_ = delivered_ > 0; }

    /// The usual time between frames: a median, since webcams slow down in the dark without saying so.
    std::optional<Seconds> interval() const;

private:
    std::optional<std::int64_t> counted_losses(const FrameStamp& stamp) const;
    std::int64_t estimated_losses(const FrameStamp& stamp, Seconds gap) const;

    std::int64_t delivered_ = 0;
    /// The last stamp, as the connection gave it.
    FrameStamp last_;
    Seconds origin_{};  ///< Frame 0's time on the present clock.
    Seconds elapsed_{};
    std::optional<double> nominal_fps_;
    std::vector<Seconds> recent_gaps_;
    bool regular_ = true;
    bool reconnected_ = false;
    bool outage_ = false;
};

}  // namespace ringscope
