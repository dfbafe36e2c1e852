#pragma once

#include <cstdint>
#include <optional>

#include "core/frame/frame.h"

// Which frames make a set. Live sources and recordings go through the same two counters, so that a replay
// finds the sets of the live run.

namespace ringscope {

/// Where one frame stands in the sequence of the lights.
struct Turn {
    std::int64_t cycle = 0;
    int phase = 0;
    PhaseDoubt doubt;
    bool after_skip = false;  ///< The frames before it were left out on purpose, so no set was lost there.

    /// Of the frame that has `count` others before it, lost ones included.
    static Turn of(std::int64_t count, int channels) {
        return {count / channels, static_cast<int>(count % channels)};
    }
};

/// Finds each frame's turn by adding up the steps of the camera's counter, whose own parity flips when it
/// wraps. Where that cannot be done, it goes by the losses that the source has estimated, and has doubts.
class TurnCounter {
public:
    /// A source that is not `live` loses no frame unnoticed. `first` frames came before the first one.
    TurnCounter(int channels, bool live, std::int64_t first = 0, PhaseDoubt doubt = {})
        : channels_(channels), live_(live), count_(first), doubt_(doubt) {}

    /// `set` is the number that the next complete set will have.
    Turn enter(const FrameStamp& stamp, std::int64_t set);
    /// The camera was stopped and started before the next frame.
    void note_restart() { restarted_ = true; }

private:
    void begin(const FrameStamp& stamp);
    void advance(const FrameStamp& stamp, std::int64_t set);

    int channels_;
    bool live_;
    std::int64_t count_;
    PhaseDoubt doubt_;
    std::optional<std::uint64_t> last_counter_;
    bool has_begun_ = false;
    bool restarted_ = false;
};

/// Numbers the complete sets, and counts the others. A set is complete if all turns of one cycle came in
/// order.
class SetCounter {
public:
    struct Entry {
        std::int64_t set = 0;
        bool joins = false;  ///< Every earlier member of its set has come.
        bool completes = false;
        std::int64_t incomplete_before = 0;
    };

    explicit SetCounter(int channels, std::int64_t first_set = 0) : channels_(channels), set_(first_set) {}

    Entry enter(const Turn& turn);
    std::int64_t next_set() const { return set_; }
    /// The phase that would join next.
    int next_phase() const { return members_ % channels_; }
    /// Whether the last frame belongs to a set that is not complete.
    bool is_mid_set() const { return last_ && members_ < channels_; }

private:
    int channels_;
    std::int64_t set_;
    int members_ = 0;
    std::optional<Turn> last_;
};

}  // namespace ringscope
