#include "app/commands/process_streams.h"

#include <fmt/format.h>

#include <thread>

#include "app/commands/progress.h"
#include "core/base/error.h"

namespace ringscope {

using namespace std::chrono_literals;

ProcessStreams::ProcessStreams(const Options& options, StreamSetup setup) {
    StreamSetup first = setup;
    if (options.also) first.open = waiting_for_second(first.open);
    experiment_.add_stream(std::move(first));
    if (!options.also) return;
    second_settings_ = options.also->over({});
    experiment_.add_stream(std::move(setup));
}

// The first source is also opened again for a reference, and then waits for nothing.
SourceOpener ProcessStreams::waiting_for_second(SourceOpener open) {
    return [this, open_first = std::move(open)](const SourceSettings& where, const std::stop_token& stop) {
        auto source = open_first(where, stop);
        if (second_has_started_.exchange(true)) return source;
        Stream& second = experiment_.stream(1);
        second.apply(*second_settings_);
        while (second.status().state < RunState::running && !stop.stop_requested())
            std::this_thread::sleep_for(10ms);
        if (const StreamStatus status = second.status(); status.state == RunState::failed)
            throw Error(of_second_camera({.text = status.failure}).text);
        return source;
    };
}

std::vector<Notice> ProcessStreams::with_second_camera(std::vector<Notice> notices) {
    Stream& second = experiment_.stream(1);
    for (Notice& notice : second.take_notices()) notices.push_back(of_second_camera(std::move(notice)));
    const StreamStatus status = second.status();
    const bool is_silent = status.state == RunState::stalled || status.state == RunState::unplugged;
    if (std::exchange(second_state_, status.state) != status.state && is_silent)
        notices.push_back(of_second_camera({Notice::Level::warning, progress_line(status) + '.'}));
    return notices;
}

StreamStatus ProcessStreams::run(FileRequest request, const FileProgress& progress) {
    if (!second_settings_) return run_file(request, experiment_.stream(), progress);
    if (const auto recording = std::exchange(request.recording, {})) experiment_.start_recording(*recording);
    StreamStatus first =
        run_file(request, experiment_.stream(), [&](const StreamStatus& status, const auto& notices) {
            // A script's recording may have a limit. A second file is recorded to its end.
            if (const auto source = experiment_.stream(1).status().source; source && !source->frames)
                experiment_.end_recordings_together();
            return progress(status, with_second_camera(notices));
        });

    // A file is recorded to its end. A camera goes on if the first has failed in mid-run, until a signal
    // comes.
    Stream& second = experiment_.stream(1);
    const bool first_was_lost =
        first.recording.recorded > 0 && !(first.failure + first.recording.failure).empty();
    const auto goes_on = [&] {
        const StreamStatus status = second.status();
        return status.source && status.recording.state == RecordingStatus::State::recording &&
               (first_was_lost || status.source->frames);
    };
    if (first_was_lost && goes_on())
        progress(first,
                 {of_second_camera({Notice::Level::warning, "Its recording goes on. Ctrl-C ends it."})});
    while (goes_on() && progress(first, with_second_camera({}))) second.wait_until_over(100ms);
    second.finish();
    std::vector<Notice> last = with_second_camera({});
    if (const Drops drops = second.status().timing.drops; drops != Drops{})
        last.push_back(
            of_second_camera({Notice::Level::warning, "Frames were lost. " + drops_in_words(drops)}));
    progress(first, last);
    return first;
}

std::string ProcessStreams::summary() const {
    if (!second_settings_) return {};
    const RecordingStatus recording = experiment_.stream(1).status().recording;
    if (recording.recorded == 0) return "Nothing of the second camera was recorded.\n";
    return fmt::format("Recorded {} frame{} of the second camera to {}.\n", recording.recorded,
                       recording.recorded == 1 ? "" : "s", recording.path.string());
}

}  // namespace ringscope
