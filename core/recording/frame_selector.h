#pragma once

#include <cstdint>
#include <optional>

#include "core/frame/frame.h"
#include "core/recording/recording.h"

namespace ringscope {

/// Decides which frames a recording takes, by the source's time or, without one, by their arrival.
/// A time-lapse takes the first frame at or after each multiple of its interval, so it never drifts.
class FrameSelector {
public:
    enum class Verdict : std::uint8_t { take, skip, time_is_up };

    explicit FrameSelector(const RecordingOptions& options)
        : every_(options.every), stop_after_(options.stop_after) {}

    Verdict judge(const FrameStamp& stamp, std::optional<double> fps, bool before_trigger);

    Seconds since_trigger() const { return trigger_ ? now_ - *trigger_ : Seconds(); }
    /// The mean time between two frames or sets taken, once that can be told.
    std::optional<Seconds> interval() const;

private:
    Verdict judge_by_time(const FrameStamp& stamp, std::optional<double> fps, bool before_trigger);

    std::optional<Seconds> every_;
    std::optional<Seconds> stop_after_;
    Seconds origin_{};
    Seconds now_{};  ///< Since the first frame. It stands still where the source's time jumps back.
    Seconds due_{};
    std::optional<Seconds> trigger_;
    std::int64_t judged_ = 0;
    std::optional<std::int64_t> taken_cycle_;
};

}  // namespace ringscope
