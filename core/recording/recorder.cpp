#include "core/recording/recorder.h"

#include <fmt/format.h>

#include <utility>

#include "core/exports/output_guard.h"
#include "core/recording/recording_queue.h"
#include "core/recording/sleep_inhibitor.h"
#include "core/threads/worker.h"

namespace ringscope {
namespace {

std::string recording_in_words(const RunAccount& account, const std::filesystem::path& path,
                               bool frames_are_gone) {
    const auto frames = [](std::int64_t count) {
        return fmt::format("{} frame{}", count, count == 1 ? "" : "s");
    };
    if (account.recorded == 0)
        return account.failure.empty() ? "No frame came, so nothing was recorded." : account.failure;

    if (frames_are_gone)
        return fmt::format("{} The recording stopped after {}.", account.failure, frames(account.recorded));

    std::string text = account.failure.empty()
                           ? fmt::format("Recorded {} to {}.", frames(account.recorded), path.string())
                           : fmt::format("{} The recording stopped, with {} saved.", account.failure,
                                         frames(account.recorded));
    if (account.lost > 0) text += fmt::format(" The recorder lost {}.", frames(account.lost));
    if (account.lost_by_source > 0)
        text += fmt::format(" The source lost {}.", frames(account.lost_by_source));
    if (!account.continued_in.empty())
        text += fmt::format(" The source changed, so it goes on in {}.", account.continued_in.string());
    return text;
}

}  // namespace

/// The thread that empties the queue onto the disk.
class Recorder::Impl {
public:
    explicit Impl(RecorderSetup setup)
        : queue(setup.memory_bytes.value_or(FrameStore::default_bytes()), max_shared_frames),
          setup_(std::move(setup)) {
        worker_.post([this] { run(worker_.stop_token()); });
    }
    ~Impl() { queue.stop(); }

    RecordingQueue queue;

private:
    void run(const std::stop_token& stop) {
        while (const auto plan = queue.wait_for_segment(stop)) {
            options_ = plan->options;
            if (plan->is_continuation) {
                options_.path = next_path_;
                options_.overwrite = false;
            }
            attempt([&] {
                queue.note_disk(options_.path, {});
                check_outputs({{options_.path, Output::Kind::recording}}, plan->inputs, options_.overwrite);
                path_.emplace(options_.path);
                while (write_batch()) {
                }
            });
            finish_segment(plan->options.path);
            queue.retire_segment();
        }
    }

    template <typename Step>
    void attempt(const Step& step) {
        try {
            step();
        } catch (const std::exception& error) {
            queue.fail(error.what());
        }
    }

    /// Returns whether more will come.
    bool write_batch() {
        RecordingQueue::Batch batch = queue.wait_for_batch();
        const bool is_last = batch.is_last;
        if (batch.source && batch.source->live && !is_last) keep_awake();
        attempt([&] { write(batch); });
        queue.account_for_batch(std::move(batch), files_ ? files_->recorded() : 0);
        if (is_last) return false;
        if (files_ && files_->sync_if_due()) {
            options_.path = path_->now();
            std::error_code unknown;
            const auto space = std::filesystem::space(options_.path, unknown);
            if (!unknown) queue.note_disk(options_.path, space.available);
        }
        return true;
    }

    void write(const RecordingQueue::Batch& batch) {
        if (files_) {
            for (const SettingsNote& note : batch.notes) files_->run_json().note_settings(note);
        } else if (!batch.frames.empty()) {
            files_.emplace(*path_, options_, *batch.source, batch.frames.front().stamp, batch.notes,
                           setup_.part_bytes.value_or(StackOptions::largest_part_bytes));
        } else {
            return;
        }
        for (const Marker& marker : batch.markers) files_->run_json().add_marker(marker);
        files_->append(batch.frames);
    }

    void finish_segment(const std::filesystem::path& wanted) {
        if (path_) options_.path = path_->now();
        queue.note_disk(options_.path, {});
        RecordingQueue::Outcome outcome = queue.outcome();
        if (!outcome.account.failure.empty()) queue.fail(outcome.account.failure);
        if (outcome.is_continued) {
            next_path_ = unused_recording_path(options_.path.parent_path() / wanted.filename());
            outcome.account.continued_in = next_path_;
        }
        if (files_) attempt([&] { files_->finish(outcome.account); });
        const bool frames_are_gone = files_ && files_->are_frames_gone();
        files_.reset();

        outcome = queue.outcome();
        if (outcome.is_continued) {
            outcome.account.continued_in = next_path_;
        } else {
            inhibitor_.reset();
        }
        report(!outcome.account.failure.empty() || outcome.account.lost > 0,
               recording_in_words(outcome.account, options_.path, frames_are_gone));
        path_.reset();  // An open folder would keep its disk from being ejected.
    }

    void keep_awake() {
        if (setup_.inhibit_program.empty()) return;
        if (!inhibitor_) inhibitor_.emplace(setup_.inhibit_program);
        if (warned_of_sleep_ || !inhibitor_->failed()) return;
        warned_of_sleep_ = true;
        report(false,
               fmt::format("{} cannot keep this computer awake. Turn off automatic suspend while you record.",
                           setup_.inhibit_program));
    }

    void report(bool failed, const std::string& text) const {
        if (setup_.report) setup_.report(failed, text);
    }

    RecorderSetup setup_;
    RecordingOptions options_;
    std::optional<OutputPath> path_;
    std::filesystem::path next_path_;
    std::optional<RecordingFiles> files_;
    std::optional<SleepInhibitor> inhibitor_;
    bool warned_of_sleep_ = false;
    Worker worker_{"recorder"};
};

Recorder::Recorder(RecorderSetup setup) : impl_(std::make_unique<Impl>(std::move(setup))) {}
Recorder::~Recorder() = default;

void Recorder::set_source(const SourceInfo& source) {
    impl_->queue.set_source(source);
}
std::optional<FrameLease> Recorder::take_slot() {
    return impl_->queue.take_slot();
}
std::optional<SharedFrame> Recorder::deliver(SharedFrame frame, const std::stop_token& stop) {
    return impl_->queue.deliver(std::move(frame), stop);
}
void Recorder::start(const RecordingOptions& options) {
    impl_->queue.start(options);
}
void Recorder::stop() {
    impl_->queue.stop();
}
void Recorder::wait_until_finished() {
    impl_->queue.wait_until_finished();
}
void Recorder::set_pre_trigger(Seconds span) {
    impl_->queue.set_pre_trigger(span);
}
RecordingStatus Recorder::status() const {
    return impl_->queue.status();
}
std::int64_t Recorder::lost() const {
    return impl_->queue.lost();
}
void Recorder::add_marker(const Marker& marker) {
    impl_->queue.add_marker(marker);
}
void Recorder::await_markers_after(std::optional<std::int64_t> frame) {
    impl_->queue.await_markers_after(frame);
}
void Recorder::note_settings(std::int64_t frame, const Provenance& provenance) {
    impl_->queue.note_settings(frame, provenance);
}
void Recorder::note_history_restart(std::int64_t frame) {
    impl_->queue.note_history_restart(frame);
}
void Recorder::note_processing_drop(std::int64_t frame) {
    impl_->queue.note_processing_drop(frame);
}

}  // namespace ringscope
