#pragma once

#include "core/base/notice.h"
#include "core/exports/export_table.h"
#include "core/sinks/sink.h"
#include "core/threads/worker.h"

namespace ringscope {

/// Writes one export on a thread of its own, from copies of the results. When the queue is full a file waits,
/// and a live source goes on without the export, which counts the frames that it loses.
/// It ends with a notice that says what was written, or why not.
class ExportQueue final : public Sink {
public:
    struct Setup {
        const ExportKind& kind;
        std::filesystem::path path;
        bool overwrite = false;
        Worker::Job wake_processing;
    };

    ExportQueue(const Setup& setup, const Change& at_start, NoticeQueue& notices);

    void note_new_source() override { end(); }
    void note_change(const Change& change) override;
    void add_wishes(Extras& extras) const override;
    bool wants_traces() const override { return kind_.wants_traces && !ended_; }
    void note_repeat() override { repeats_skipped_ = repeats_skipped_.value_or(0) + 1; }
    void take(FrameResult& result) override;
    void take_timing(const TimingRow& row) override;
    void end() override;
    bool poll() override;

    /// It reaches the export with the next frame, or at its end.
    void note_marker(const Marker& marker) { unsent_markers_.push_back(marker); }
    /// Whether the next frame of a file must wait for this export.
    bool holds_back_source() const { return !live_ && !ended_ && worker_.backlog() >= limit_; }
    bool is_running() const { return !ended_; }
    bool has_failed() const;
    bool is_idle() const { return worker_.backlog() == 0; }
    /// For quitting: a pipe gets a few more seconds, and a write that hangs is left behind. `at_all_costs`,
    /// a file gets no more than a pipe, and `poll` returns false within four seconds.
    void hurry(bool at_all_costs);

private:
    struct Writer;
    /// Counts the frame, and returns whether the queue has room for it.
    bool admit(std::int64_t frame, std::size_t bytes);
    void enqueue(std::function<void(Writer&)> write);
    void send_projections();
    /// `trouble` is a literal, and empty for an end that was asked for.
    void end_because(std::string_view trouble);

    const ExportKind& kind_;
    const std::string path_;
    const bool live_;
    NoticeQueue& notices_;
    const std::shared_ptr<Writer> writer_;
    std::shared_ptr<Projector> projector_;
    Worker worker_;

    std::shared_ptr<const Change> unsent_change_;
    std::vector<Marker> unsent_markers_;
    std::shared_ptr<SlotPool> images_;
    std::size_t image_bytes_ = 0;
    std::size_t limit_ = Pipeline::max_in_flight;  ///< Until the first frame shows how large they are.
    std::int64_t offered_ = 0;
    std::int64_t last_frame_ = 0;
    std::optional<std::int64_t> repeats_skipped_;  ///< Only with `--skip-repeats`.
    bool has_warned_ = false;
    bool ended_ = false;
    bool quitting_ = false;
    Clock::time_point cut_short_at_ = Clock::time_point::max();
    Clock::time_point give_up_at_ = Clock::time_point::max();
    Clock::duration cpu_time_{};
    Clock::time_point last_progress_;
};

}  // namespace ringscope
