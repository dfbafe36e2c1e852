#include "app/commands/progress.h"

#include <fmt/format.h>

#include <algorithm>

namespace ringscope {

std::string progress_line(const StreamStatus& status) {
    constexpr int bar_columns = 24;
    constexpr std::size_t line_columns = 79;
    switch (status.awaits_first_sender ? RunState::waiting_for_sender : status.state) {
        case RunState::idle:
        case RunState::opening: return "Opening the source";
        case RunState::preparing: return "Preparing the device";
        case RunState::waiting_for_trigger: return "Waiting for a trigger";
        case RunState::waiting_for_sender: return "Waiting for a sender";
        case RunState::stalled: return "The source has stalled";
        case RunState::unplugged: return "The source is unplugged";
        default: break;
    }
    const Drops& drops = status.timing.drops;
    std::string line = fmt::format("{} frames", status.frames_processed);
    if (const std::int64_t total = status.source ? status.source->frames.value_or(0) : 0; total > 0) {
        const std::int64_t done =
            std::min(status.frames_processed + status.repeats_skipped + drops.processing, total);
        const std::string bar(static_cast<std::size_t>(done * bar_columns / total), '#');
        line = fmt::format("[{:<{}}] {}/{} frames", bar, bar_columns, done, total);
    }
    line += fmt::format(", {:.0f} a second", status.timing.processed_fps);
    if (const std::int64_t lost = drops.source + drops.processing + drops.recorder; lost > 0) {
        line += fmt::format(", {} dropped", lost);
    }
    return line.substr(0, line_columns);
}

std::string drops_in_words(const Drops& drops) {
    return fmt::format("Dropped: {} by the source, {} by processing, {} by the recorder.{}", drops.source,
                       drops.processing, drops.recorder,
                       drops.incomplete_sets > 0
                           ? fmt::format(" Incomplete sets of channels: {}.", drops.incomplete_sets)
                           : "");
}

std::string run_summary(const StreamStatus& status, Seconds took) {
    const auto frames = [](std::int64_t count) {
        return fmt::format("{} frame{}", count, count == 1 ? "" : "s");
    };
    std::string text = fmt::format("Processed {} in {:.1f} s", frames(status.frames_processed), took.count());
    if (const auto& route = status.route) {
        text += fmt::format(" on {} (upload {}, output {})", route->device.name, name_of(route->upload),
                            name_of(route->output));
    }
    text += fmt::format(".\n{}\n", drops_in_words(status.timing.drops));
    if (status.repeats_skipped > 0)
        text += fmt::format("Skipped as repeats: {}.\n", frames(status.repeats_skipped));
    if (status.frames_repeated > 0) {
        text += fmt::format("Exactly the same as the frame before: {}.\n", frames(status.frames_repeated));
    }
    if (status.recording.recorded > 0) {
        text += fmt::format("Recorded {} to {}.\n", frames(status.recording.recorded),
                            status.recording.path.string());
    }
    return text;
}

}  // namespace ringscope
