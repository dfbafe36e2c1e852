#include "app/quit_watch.h"

#include <fmt/format.h>

#include <cstdlib>

#include "app/logging.h"
#include "app/signals.h"

namespace ringscope {

using namespace std::chrono_literals;

QuitWatch::QuitWatch(Experiment& experiment) : experiment_(experiment) {
    worker_.repeat([this] { return look(); });
}

QuitWatch::~QuitWatch() {
    experiment_.finish();
    worker_.finish();
    if (is_waiting_) force_exit_after(5);
}

Clock::duration QuitWatch::look() {
    constexpr std::chrono::milliseconds pause{100};
    if (!quit_requested()) return pause;
    const Clock::time_point now = Clock::now();
    if (!asked_) {
        asked_ = now;
        exit_at_ = now + 8500ms;
    }
    RecordingStatus last_to_end;
    for (const auto& stream : experiment_.streams()) {
        const RecordingStatus recording = stream->status().recording;
        if (recording.state > last_to_end.state) last_to_end = recording;
    }
    wait_for_recording(last_to_end);
    if (now - *asked_ > 4s && !std::exchange(has_abandoned_, true)) {
        experiment_.stop_recording();
        for (const auto& stream : experiment_.streams()) stream->abandon();
    }
    if (now > exit_at_)
        exit_at_once(experiment_,
                     "Quit without waiting for processing, the window or a disk, which does not respond.");
    return pause;
}

void QuitWatch::wait_for_recording(const RecordingStatus& recording) {
    using State = RecordingStatus::State;
    const bool is_writing = recording.state == State::recording || recording.state == State::finishing;
    const Clock::time_point now = Clock::now();
    if (is_writing) exit_at_ = std::max(exit_at_, now + 2s);
    if (std::exchange(is_waiting_, is_writing) != is_writing) {
        const auto left = std::chrono::ceil<std::chrono::seconds>(exit_at_ - now);
        force_exit_after(is_writing ? 0 : static_cast<unsigned>(std::max(left, 1s).count()));
    }
    if (recording.state != State::finishing || now - *asked_ < 2s || std::exchange(has_told_, true)) return;
    print_message(
        fmt::format("The recording is still being written to {}. Ringscope quits when that is done.",
                    recording.path.string()));
}

void exit_at_once(const Experiment& experiment, std::string_view last_words) {
    for (const auto& stream : experiment.streams()) {
        for (const Notice& notice : stream->take_notices()) {
            if (notice.level == Notice::Level::error) print_message(notice.text);
        }
    }
    print_message(last_words);
    std::_Exit(EXIT_FAILURE);
}

}  // namespace ringscope
