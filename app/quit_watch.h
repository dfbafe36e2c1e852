#pragma once

#include "core/experiment/experiment.h"

namespace ringscope {

constexpr std::string_view nothing_was_recorded =
    "Interrupted before the first frame, so nothing was recorded.";

/// Sees to it that a request to quit ends the program within ten seconds, with its files complete, though a
/// device, a disk or the window hangs. Only a recording that is still being written may take longer, and the
/// watch then says so.
class QuitWatch {
public:
    explicit QuitWatch(Experiment& experiment);
    ~QuitWatch();  ///< Finishes the experiment.

private:
    Clock::duration look();
    void wait_for_recording(const RecordingStatus& recording);

    Experiment& experiment_;
    std::optional<Clock::time_point> asked_;
    Clock::time_point exit_at_;
    bool has_abandoned_ = false;
    bool is_waiting_ = false;
    bool has_told_ = false;
    Worker worker_{"quit"};
};

/// Prints the errors that nobody has collected and then `last_words`, and ends the program at once,
/// with status 1.
[[noreturn]] void exit_at_once(const Experiment& experiment, std::string_view last_words);

}  // namespace ringscope
