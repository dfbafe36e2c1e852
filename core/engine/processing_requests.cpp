#include <utility>

#include "core/base/error.h"
#include "core/base/heap.h"
#include "core/engine/file_traces.h"
#include "core/engine/processing.h"

namespace ringscope {

void Processing::apply(const Settings& settings, const std::shared_ptr<Feed>& feed) {
    if (stop_.stop_requested() && !feed_) return;  // Quitting should not wait for the first kernels.
    const bool is_new_source = feed != feed_;
    try {
        drain();
    } catch (const DeviceError& error) {
        recover(error.what());  // These settings must not be lost with the pipeline.
    }
    if (is_new_source) begin(feed);
    parts_.mailbox.note_applied(settings);

    const DisplaySettings display = keeper_.settings().display;
    const bool lost_history = configure(settings);
    if (is_new_source) {
        keeper_.pipeline().restart_history();
        keeper_.pipeline().restart_baseline();
        keeper_.pipeline().retake_contrast();
        trim_heap();
    } else if (lost_history && can_play()) {
        playback_.restore_history(keeper_.pipeline(), keeper_.job().recipe);
        contrast_is_due_ = playback_.is_catching_up();
    }
    // People pause a camera to draw ROIs on it, so those must not cost the frozen frame.
    if (lost_history || is_still() || display != keeper_.settings().display) {
        const Recipe& recipe = keeper_.job().recipe;
        refresh_view(lost_history ? recipe.frames_of_history() + baseline_length(recipe) : 0);
    }
    show_preparing();
}

void Processing::begin(const std::shared_ptr<Feed>& feed) {
    collect_timing(true);
    records_.begin();
    keeper_.forget_job();
    presenter_.thaw();
    parts_.mailbox.clear();
    parts_.board.begin(feed);
    feed_ = feed;
    source_ = feed->status().source;
    playback_ = Playback(feed);
    drops_so_far_ = {};
    ended_ = false;
    contrast_is_due_ = false;
    set_playing(true);
}

bool Processing::configure(const Settings& settings) {
    const std::optional<Recipe> before =
        keeper_.is_ready() ? std::optional(keeper_.job().recipe) : std::nullopt;
    const int device_before = before ? keeper_.pipeline().route().device.index : -1;
    const Settings& old = keeper_.settings();
    if (!before || settings.process != old.process || settings.transfer != old.transfer) {
        parts_.board.with([](StatusBoard::Facts& facts) { facts.preparing = true; });
    }
    keeper_.apply(settings, *source_, feed_->capture_slots());
    if (!feed_->status().failed) parts_.board.clear_failure();
    if (const auto cause = std::exchange(rebuild_cause_, std::nullopt)) {
        parts_.board.tell(Notice::Level::warning, *cause + " Processing was restarted.");
    }

    const Provenance provenance = keeper_.provenance();
    parts_.recorder.note_settings(playback_.next(), provenance);
    records_.note_change(playback_.next(), provenance);
    if (!parts_.board.is_aborted()) feed_->supply(keeper_.pipeline().slots(), source_->format);
    show_preparing();

    const bool lost_history =
        before != keeper_.job().recipe || device_before != keeper_.pipeline().route().device.index;
    history_is_new_ = history_is_new_ || lost_history;
    return lost_history;
}

void Processing::rebuild() {
    try {
        configure(Settings(keeper_.settings()));
    } catch (const DeviceError&) {
        throw;
    } catch (const Error& error) {
        throw Error(rebuild_cause_.value_or("") + " Processing cannot be restarted. " + error.what());
    }
    if (can_play()) playback_.restore_history(keeper_.pipeline(), keeper_.job().recipe);
    show_preparing();
}

void Processing::refuse(const Settings& settings, const std::string& cause) {
    parts_.mailbox.note_applied(settings);
    parts_.board.report_error(cause);
    if (const auto& refused = parts_.board.callbacks().settings_refused)
        refused(settings, keeper_.settings());
}

void Processing::refresh_view(int settling_frames) {
    if (!feed_) return;
    if (is_still()) {
        redraw();
    } else if (!playing_) {
        presenter_.freeze_after(settling_frames, keeper_.settings().process.operation == Operation::none);
    }
}

void Processing::redraw() {
    if (!keeper_.is_ready() || playback_.is_catching_up()) return;
    drain();
    Extras extras;
    presenter_.add_wishes(extras);
    if (auto result = keeper_.pipeline().redraw(extras)) presenter_.present(std::move(*result), std::nullopt);
}

void Processing::set_ended(bool ended) {
    ended_ = ended;
    if (!ended) parts_.board.clear_failure();
    parts_.board.with([&](StatusBoard::Facts& facts) { facts.ended = ended; });
}

void Processing::show_preparing() {
    // A seek is as quick as a frame unless there is much history, and the state should not flicker with it.
    const bool preparing = playback_.is_catching_up() && contrast_is_due_;
    parts_.board.with([&](StatusBoard::Facts& facts) { facts.preparing = preparing; });
}

void Processing::set_playing(bool playing) {
    const bool changes = std::exchange(playing_, playing) != playing;
    if (feed_) feed_->set_playing(playing);
    if (feed_ && playing) {
        presenter_.thaw();
        if (ended_) seek(0);
    } else if (feed_ && changes && source_->live) {
        refresh_view();
        redraw();  // A camera that waits for a trigger may send no next frame.
    }
    parts_.board.with([&](StatusBoard::Facts& facts) { facts.playing = playing; });
}

void Processing::step(int frames) {
    set_playing(false);
    if (feed_ && source_->live && frames > 0) refresh_view();
    if (!can_play() || (ended_ && frames >= 0) || (frames < 0 && !source_->seekable)) return;
    drain();
    playback_.step(frames, keeper_.pipeline(), keeper_.job().recipe);
    set_ended(false);
}

void Processing::seek(std::int64_t frame) {
    if (!can_play() || !source_->seekable) return;
    drain();
    playback_.seek(frame, keeper_.pipeline(), keeper_.job().recipe);
    history_is_new_ = true;
    set_ended(false);
}

void Processing::restart_baseline() {
    if (!keeper_.is_ready()) return;
    drain();
    playback_.restart_baseline(keeper_.pipeline());
    // run.json has one word for both; a replay would not know of this restart.
    history_is_new_ = true;
}

void Processing::retake_contrast() {
    if (!keeper_.is_ready()) return;
    drain();
    keeper_.pipeline().retake_contrast();
    contrast_is_due_ = playback_.is_catching_up();
    refresh_view();
}

void Processing::set_probes(std::vector<Point> probes) {
    presenter_.set_probes(std::move(probes));
    if (feed_ && is_still()) redraw();
}

void Processing::snapshot(std::function<void(Snapshot)> done) {
    if (!keeper_.is_ready()) return parts_.board.report_error("There is no image to save yet.");
    drain();
    presenter_.request_snapshot(std::move(done));
    if (presenter_.owes_snapshot()) redraw();
}

void Processing::start_exports(const ExportPaths& paths) {
    finish_exports();
    if (feed_ && !is_endless()) seek(0);
    records_.start_exports(paths);
    if (ended_) records_.end();
}

void Processing::finish_exports() {
    drain();
    collect_timing(true);
    records_.finish_exports();
}

void Processing::save_timing_log(const std::filesystem::path& path, bool overwrite) {
    drain();
    collect_timing(true);
    records_.save_timing_log(path, overwrite);
}

void Processing::save_traces(const std::filesystem::path& path, bool overwrite) {
    drain();
    const SourceSettings& location = keeper_.settings().source;
    if (!can_play() || is_endless()) return records_.save_traces(path, overwrite, nullptr);

    Job job = keeper_.job();
    const Route& route = keeper_.pipeline().route();
    job.transfer = {std::to_string(route.device.index), route.upload, route.output, route.crop_copy,
                    job.transfer.kernels};
    records_.save_traces(path, overwrite,
                         [job, location, open = parts_.open, make = parts_.make_pipeline](
                             TraceLog& log, const std::stop_token& stop) {
                             trace_whole_file(*open(location, stop), *make(), job, log, stop);
                         });
}

void Processing::capture_mean(int frames, const std::filesystem::path& path, std::function<void()> saved) {
    records_.capture_mean(frames, path, std::move(saved));
    if (!keeper_.is_ready() || ended_) return records_.end();
    if (is_still()) feed_->allow(frames);
}

std::vector<RouteTrial> Processing::compare_routes(const TrialProgress& progress) {
    if (!keeper_.is_ready()) return {};
    drain();
    bool cancelled = false;
    std::vector<RouteTrial> trials;
    try {
        trials = keeper_.pipeline().compare_routes([&](int done, int total) {
            cancelled = cancelled || stop_.stop_requested() || (progress && !progress(done, total));
            return !cancelled;
        });
    } catch (const DeviceError&) {
        throw;
    } catch (const Error& error) {
        parts_.board.report_error(error.what());
    }
    return cancelled ? std::vector<RouteTrial>() : trials;
}

}  // namespace ringscope
