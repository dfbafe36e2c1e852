#include "core/sinks/export_queue.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "core/exports/export_file.h"
#include "core/pipeline/projector.h"

namespace ringscope {
namespace {

using namespace std::chrono_literals;

// A live source needs a long queue to ride out a slow disk. A file can wait, so a short one will do.
constexpr std::size_t live_queue_bytes = std::size_t{256} << 20;
constexpr std::size_t file_queue_bytes = std::size_t{1} << 20;
constexpr std::size_t fewest_queued_frames = 4;
constexpr std::size_t most_queued_frames = 8192;
/// A file is held back before the pipeline, so the frames beyond that point still need room.
constexpr std::size_t frames_under_way = 2 * Pipeline::max_in_flight + 2;

/// How long an export that has had its last frame may hang before it is given up. A pipe has only its reader
/// to wait for, and a file may be on a slow disk.
Seconds longest_hang(bool is_pipe, bool quitting) {
    return quitting ? Seconds(is_pipe ? 3 : 8) : Seconds(is_pipe ? 10 : 60);
}

/// So that an encoder gets only the time that capture and processing leave. Its threads inherit this.
void lower_thread_priority() {
    setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), PRIO_MAX - 1);
}

std::string lost_frames_text(const std::string& path, std::int64_t lost, std::int64_t frames,
                             std::string_view cause) {
    if (lost == 0) return fmt::format("The export to {} is unfinished, because {}.", path, cause);
    return fmt::format("The export to {} lost {} of {} frames, because {}.", path, lost, frames, cause);
}

}  // namespace

/// The export's thread owns this, and may outlive the queue. Others read only the atomics and the file's
/// progress, and once it is `completed`, the rest of the file.
struct ExportQueue::Writer {
    /// `frames` have been offered so far, and `last` was the latest. Lists those that have no row.
    void account_for(std::int64_t frames, std::int64_t last) {
        if (frames > accounted) file.note_lost(next_frame, last);
        lost += frames - std::exchange(accounted, frames);
    }

    Worker::Job wake_processing;
    ExportFile file;
    std::int64_t accounted = 0;
    std::int64_t lost = 0;
    std::int64_t next_frame = 0;
    std::atomic<bool> is_pipe = false;
    std::atomic<bool> cut_short = false;
    std::atomic<bool> completed = false;
};

ExportQueue::ExportQueue(const Setup& setup, const Change& at_start, NoticeQueue& notices)
    : kind_(setup.kind),
      path_(setup.path),
      live_(at_start.provenance.source.drops_frames()),
      notices_(notices),
      writer_(std::make_shared<Writer>()),
      worker_(fmt::format("save {}", kind_.name), most_queued_frames + frames_under_way + 2) {
    const bool correlates =
        kind_.projection ? kind_.projection == ProjectionKind::correlation
                         : at_start.provenance.settings.pictures.figure_image == FigureImage::correlation;
    if (kind_.wants_projections) projector_ = std::make_shared<Projector>(correlates);
    writer_->wake_processing = setup.wake_processing;
    writer_->next_frame = at_start.frame;
    if (at_start.provenance.settings.process.skip_repeats) repeats_skipped_ = 0;
    worker_.repeat([writer = writer_] {
        writer->file.flush_if_due();
        return ExportFile::flush_interval / 4;
    });
    worker_.post([writer = writer_, setup, provenance = at_start.provenance] {
        writer->is_pipe = is_stream(setup.path);
        writer->file.open(setup.kind, setup.path, setup.overwrite, provenance);
        // A table costs little, and would starve beside a busy processor.
        const bool takes_images =
            setup.kind.input == ExportKind::Input::values || setup.kind.input == ExportKind::Input::rendered;
        if (provenance.source.drops_frames() && takes_images) lower_thread_priority();
    });
}

void ExportQueue::note_change(const Change& change) {
    unsent_change_ = std::make_shared<const Change>(change);
}

void ExportQueue::add_wishes(Extras& extras) const {
    if (ended_) return;
    if (kind_.input == ExportKind::Input::values) extras.values = true;
    if (kind_.input == ExportKind::Input::rendered) extras.rendered = true;
    if (projector_) extras.projectors.push_back(projector_);
}

void ExportQueue::take(FrameResult& result) {
    if (ended_ || kind_.input == ExportKind::Input::timing) return;
    const auto wanted =
        kind_.input == ExportKind::Input::values ? &FrameResult::values : &FrameResult::rendered;
    const ImageView image =
        kind_.input == ExportKind::Input::numbers ? ImageView{} : (result.*wanted).value();
    const Measurements& frame = result.measurements;
    const std::size_t number_bytes =
        std::span(frame.channels).size_bytes() + std::span(frame.rois).size_bytes();
    if (!admit(frame.stamp.number, image.bytes.size() + number_bytes)) return;

    const auto copy = std::make_shared<FrameResult>(FrameResult{frame});
    copy->drops = result.drops;
    if (!image.bytes.empty()) {
        // The pool reuses its newest slot first, so only as much memory is touched as the backlog needs.
        std::optional<FrameLease> slot =
            image.bytes.size() == image_bytes_ ? images_->try_take() : std::nullopt;
        if (!slot) {
            image_bytes_ = image.bytes.size();
            images_ = SlotPool::in_host_memory(limit_ + frames_under_way, image_bytes_);
            slot = images_->try_take();
        }
        std::ranges::copy(image.bytes, slot->bytes().begin());
        (*copy).*wanted = {image.format, slot->bytes()};
        copy->picture.lease = std::move(*slot);
    }
    enqueue([copy](Writer& writer) { writer.file.take(*copy); });
}

void ExportQueue::take_timing(const TimingRow& row) {
    if (ended_ || kind_.input != ExportKind::Input::timing || !admit(row.frame, sizeof row)) return;
    enqueue([row](Writer& writer) { writer.file.take_timing(row); });
}

bool ExportQueue::admit(std::int64_t frame, std::size_t bytes) {
    ++offered_;
    last_frame_ = frame;
    limit_ = std::clamp((live_ ? live_queue_bytes : file_queue_bytes) / bytes, fewest_queued_frames,
                        most_queued_frames);
    if (!live_ || worker_.backlog() < limit_) return true;
    if (!has_warned_) {
        notices_.add(
            Notice::Level::warning,
            fmt::format("The export to {} cannot keep up, and loses frames from frame {} on.", path_, frame));
    }
    has_warned_ = true;
    return false;
}

void ExportQueue::enqueue(std::function<void(Writer&)> write) {
    worker_.post([writer = writer_, change = std::exchange(unsent_change_, nullptr),
                  markers = std::exchange(unsent_markers_, {}), write_row = std::move(write),
                  before = offered_ - 1, frame = last_frame_, wakes = !live_] {
        for (const Marker& marker : markers) writer->file.note_marker(marker);
        if (writer->cut_short) return;
        if (change) writer->file.note_change(change->frame, change->provenance);
        writer->account_for(before, frame - 1);
        write_row(*writer);
        ++writer->accounted;
        writer->next_frame = frame + 1;
        if (wakes) writer->wake_processing();
    });
}

void ExportQueue::end() {
    if (projector_ && !ended_ && offered_ > 0 && !has_failed()) send_projections();
    end_because({});
}

void ExportQueue::send_projections() {
    const auto projections = std::make_shared<Projections>();
    std::string trouble = projector_->refusal();
    try {
        *projections =
            kind_.projection ? projector_->download({&*kind_.projection, 1}) : projector_->download();
    } catch (const DeviceError& error) {
        trouble = error.what();
    }
    if (trouble.empty()) trouble = "The processing changed or failed after the last frame.";
    if (projections->frames > 0 && projections->frames < offered_) {
        notices_.add(Notice::Level::warning,
                     fmt::format("The projection in {} covers only frames {} to {}, because the processing "
                                 "changed before them.",
                                 path_, projections->first_frame, projections->last_frame));
    }
    worker_.post([writer = writer_, projections, saved = kind_.projection, trouble] {
        if (!writer->cut_short) writer->file.take_projections(*projections, saved, trouble);
    });
}

void ExportQueue::end_because(std::string_view trouble) {
    if (std::exchange(ended_, true)) return;
    last_progress_ = Clock::now();
    worker_.post([writer = writer_, path = path_, offered = offered_, last = last_frame_,
                  repeats = repeats_skipped_, trouble, markers = std::exchange(unsent_markers_, {})] {
        for (const Marker& marker : markers) writer->file.note_marker(marker);
        writer->account_for(offered, last);
        if (repeats) writer->file.note_repeats_skipped(*repeats);
        const std::string_view slow = writer->cut_short ? "Ringscope quit" : "it could not keep up";
        const std::string_view cause = writer->lost > 0 ? slow : trouble;
        writer->file.finish(cause.empty() ? "" : lost_frames_text(path, writer->lost, offered, cause));
        writer->completed = true;
        writer->wake_processing();
    });
}

void ExportQueue::hurry(bool at_all_costs) {
    end_because(at_all_costs ? "processing did not stop in time" : "");
    // A slow reader could draw quitting out for hours.
    const Clock::time_point now = Clock::now();
    if (writer_->is_pipe || at_all_costs) cut_short_at_ = std::min(cut_short_at_, now + 2500ms);
    if (at_all_costs) give_up_at_ = now + 4s;
    quitting_ = true;
}

bool ExportQueue::has_failed() const {
    return writer_->file.progress().failed;
}

bool ExportQueue::poll() {
    if (has_failed() || (!ended_ && projector_ && offered_ > 0 && !projector_->refusal().empty())) end();
    if (!ended_) return true;
    const Clock::time_point now = Clock::now();
    if (now > cut_short_at_) writer_->cut_short = true;
    // An encoder takes many seconds over its last frames, so only a thread that does not run counts as hung.
    const Clock::duration used = worker_.cpu_time();
    if (std::exchange(cpu_time_, used) != used) last_progress_ = now;
    const bool hangs =
        (live_ || quitting_) && now - last_progress_ > longest_hang(writer_->is_pipe, quitting_);
    const bool completed = writer_->completed;
    if (!completed && !hangs && now < give_up_at_) return true;
    writer_->cut_short = true;
    worker_.finish(completed ? std::nullopt : std::optional(Clock::duration::zero()));

    const ExportFile& file = writer_->file;
    if (!completed) {
        notices_.add_lost_output(
            lost_frames_text(path_, offered_ - file.progress().saved, offered_, "writing blocked") + ' ' +
            where_it_ends(file.progress()));
    } else if (!file.failure().empty()) {
        notices_.add_lost_output(file.failure());
    } else {
        notices_.add(Notice::Level::info,
                     offered_ == 0
                         ? fmt::format("No frame came for the export to {}.", path_)
                         : fmt::format("Exported {} frames to {}.", offered_, file.final_path().string()));
    }
    return false;
}

}  // namespace ringscope
