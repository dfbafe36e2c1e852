#include "app/commands/run_process.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <set>
#include <utility>

#include "app/commands/process_streams.h"
#include "app/commands/progress.h"
#include "app/logging.h"
#include "app/loop_options.h"
#include "app/quit_watch.h"
#include "app/scripts/script_server.h"
#include "app/signals.h"
#include "core/base/error.h"
#include "core/settings/motion_settings.h"
#include "core/sources/open_source.h"
#include "core/sources/read_image.h"

namespace ringscope {
namespace {

/// Standard error during a run: the progress bar, the warnings, and a line for each thing that failed.
class ProcessConsole {
public:
    void add(const Notice& notice) {
        if (notice.level == Notice::Level::warning) warnings_.push_back(notice.text);
        if (notice.level != Notice::Level::error || !errors_.insert(notice.text).second) return;
        // Warnings that still wait give way, so that a run that fails at once says only why.
        warnings_.clear();
        draw("");
        print_message(notice.text);
    }

    /// Warnings wait for the first frame.
    void show(const StreamStatus& status) {
        draw("");
        if (status.frames_processed > 0 || (status.state > RunState::preparing && errors_.empty())) {
            for (const std::string& text : std::exchange(warnings_, {})) print_message("warning: " + text);
        }
        draw(progress_line(status));
    }

    /// True if there was an error.
    bool close(const StreamStatus& status) {
        show(status);
        draw("");
        return has_failed();
    }

    bool has_failed() const { return !errors_.empty(); }

private:
    void draw(const std::string& line) const {
        if (on_terminal_) std::fputs(("\r\x1b[K" + line).c_str(), stderr);
    }

    const bool on_terminal_ = isatty(STDERR_FILENO) != 0;
    std::vector<std::string> warnings_;
    std::set<std::string> errors_;
};

void warn_of_doubtful_options(const Options& options, const Settings& settings, ProcessConsole& console) {
    const OperationInfo& operation = info_of(settings.process.operation);
    const auto warn_unless = [&](bool used, std::string_view name) {
        if (used || !options.gives(name)) return;
        console.add(
            {Notice::Level::warning, fmt::format("--{} has no effect with --op {}.", name, operation.name)});
    };
    warn_unless(operation.uses_reference, "reference");
    warn_unless(operation.parameter.has_value(), "window");
    for (const char* name : {"max-shift", "template"}) {
        const bool limits_alignment = settings.process.alignment && std::string_view(name) == "max-shift";
        if (options.gives(name) && !corrects_motion(settings) && !limits_alignment)
            console.add(
                {Notice::Level::warning, fmt::format("--{} has no effect without --motion rigid.", name)});
    }
    for (const char* name : {"ratio-floor", "ratio-brightness"}) {
        if (options.gives(name) && settings.process.combination != Combination::ratio)
            console.add(
                {Notice::Level::warning, fmt::format("--{} has no effect without --combine ratio.", name)});
    }
    if (!options.rois_notice.empty()) console.add({Notice::Level::warning, options.rois_notice});
}

bool is_eight_bit(const FrameFormat& format) {
    return format.pixel.type == PixelType::mono8 || format.pixel.type == PixelType::rgb8;
}

bool camera_spoils(const std::optional<CameraState>& camera, Operation operation) {
    return camera && info_of(operation).compares_brightness && !camera->automatic_adjustments().empty();
}

/// Shows the run on the console, warns of a silent or self-adjusting camera, and ends the run on a signal.
FileProgress follow_on(ProcessConsole& console, Operation operation) {
    return [&console, operation, last = RunState::idle, camera_checked = false](
               const StreamStatus& status, const std::vector<Notice>& notices) mutable {
        for (const Notice& notice : notices) console.add(notice);
        const bool silent = status.state == RunState::stalled || status.state == RunState::unplugged;
        if (silent && status.state != last) {
            console.add({Notice::Level::warning,
                         progress_line(status) + ". Ringscope waits for it; Ctrl-C ends the run."});
        }
        last = status.state;
        if (!camera_checked && camera_spoils(status.camera, operation)) {
            console.add({Notice::Level::warning,
                         "The camera adjusts its own exposure, gain or white balance, which will look like a "
                         "signal."});
            camera_checked = true;
        }
        console.show(status);
        return !quit_requested();
    };
}

/// The recorder would notice only at the first frame, when the exports have replaced their files.
std::unique_ptr<Source> open_for_time_lapse(const SourceSettings& settings, const std::stop_token& stop) {
    auto source = open_source(settings, stop);
    if (!source->info().live && !source->info().fps && source->info().seekable) {
        const auto first = read_image(*source);
        if (first && !first->stamp.time) throw Error(std::string(time_lapse_needs_times));
        source->seek(0);
    }
    return source;
}

void warn_of_outcome(const Options& options, const Settings& settings, const StreamStatus& status,
                     ProcessConsole& console) {
    const auto warn = [&](std::string text) { console.add({Notice::Level::warning, std::move(text)}); };
    if (status.state == RunState::ended && status.recipe) {
        if (options.gives("histogram-range") && is_eight_bit(status.recipe->result_format()))
            warn("--histogram-range has no effect on an 8-bit result, which has a bin per value.");
        // A file that is too short by its own count was warned of at the start.
        const int needed = status.recipe->baseline_frames();
        const bool was_foreseen = status.source->frames.value_or(needed) < needed;
        if (status.frames_processed < needed && !was_foreseen) {
            warn(fmt::format("The baseline needs {} frames and got {}{}, so it was never complete.", needed,
                             status.frames_processed,
                             settings.process.skip_repeats ? " without the repeats" : ""));
        }
    }
    if (const Drops& drops = status.timing.drops; drops != Drops{} && status.state != RunState::failed)
        warn("Frames were lost. " + drops_in_words(drops));
    const std::filesystem::path& last = status.recording.path;
    if (options.recording && !options.listen && status.recording.recorded > 0 &&
        last.filename() != options.recording->path.filename()) {
        warn(fmt::format(
            "The frames changed in size or format, so the recording is in several files, from {} to {}.",
            options.recording->path.string(), last.string()));
    }
}

/// A table on standard output must stay a table.
std::FILE* summary_stream(const ExportRequest& exports) {
    const bool taken = std::ranges::any_of(outputs_of(exports), [](const Output& output) {
        return output.path == "/dev/stdout" || output.path == "/dev/fd/1";
    });
    return taken ? stderr : stdout;
}

}  // namespace

int run_process(const Options& options, const PipelineFactory& make_pipeline, std::shared_ptr<Sink> sink) {
    const Settings settings = options.over({});
    const Clock::time_point began = Clock::now();
    ProcessConsole console;
    warn_of_doubtful_options(options, settings, console);

    const bool is_time_lapse = options.recording && options.recording->every;
    ProcessStreams streams(
        options, {make_pipeline, is_time_lapse ? open_for_time_lapse : open_source, "systemd-inhibit"});
    const QuitWatch watch(streams.experiment());
    std::optional<ScriptServer> scripts;
    if (options.listen) scripts.emplace(*options.listen, streams.experiment());
    const ClosedLoop& loop = streams.experiment().loop();
    loop.links().open_and_wait(options.links);
    const bool has_loop = options.links != LinkAddresses{};
    const StreamStatus status =
        streams.run({settings, options.exports, options.recording, std::move(sink), has_loop},
                    follow_on(console, settings.process.operation));

    // Ctrl-C is how a live run ends. A file that was cut short must not pass for done in a script.
    const bool endless =
        status.source && (status.source->live || (settings.source.fps == 0.0 && !settings.source.frames));
    const bool cut_short = status.state != RunState::ended && status.state != RunState::failed;
    const bool has_nothing =
        status.frames_processed == 0 || (options.recording && status.recording.recorded == 0);
    if (quit_requested() && cut_short && has_nothing && status.recording.failure.empty()) {
        console.add({Notice::Level::error, status.recording.recorded == 0 && options.recording
                                               ? std::string(nothing_was_recorded)
                                               : "Interrupted after 0 frames."});
    } else if (quit_requested() && cut_short && !endless) {
        console.add(
            {Notice::Level::error, fmt::format("Interrupted after {} frames{}.", status.frames_processed,
                                               console.has_failed() ? "" : "; the files hold those")});
    }
    warn_of_outcome(options, settings, status, console);
    const bool has_failed = console.close(status);
    // Stimuli that were given are worth knowing of after a failure too.
    if (status.frames_processed > 0)
        std::fputs(loop_summary(options, status, loop).c_str(), summary_stream(options.exports));
    if (has_failed) return 1;
    if (options.saves_settings) save_beside_source(settings);
    const std::string summary = run_summary(status, Clock::now() - began) + streams.summary();
    std::fputs(summary.c_str(), summary_stream(options.exports));
    return 0;
}

}  // namespace ringscope
