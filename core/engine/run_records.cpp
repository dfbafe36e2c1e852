#include "core/engine/run_records.h"

#include <fmt/format.h>

#include <utility>

#include "core/base/error.h"
#include "core/engine/view_mailbox.h"
#include "core/exports/output_guard.h"
#include "core/files/tiff_writer.h"

namespace ringscope {

void RunRecords::begin() {
    if (provenance_) end();
    provenance_.reset();
    trace_log_.reset();
    if (!board_.is_batch()) timing_log_ = std::make_shared<TimingLog>();
}

void RunRecords::note_change(std::int64_t frame, const Provenance& provenance) {
    if (provenance_ == provenance) return;
    if (!provenance_ || provenance_->recipe != provenance.recipe ||
        !have_same_traces(provenance_->settings, provenance.settings)) {
        const std::size_t rois = board_.is_batch() ? 0 : provenance.settings.rois.size();
        trace_log_ = rois > 0 ? std::make_shared<TraceLog>(rois) : nullptr;
    }
    provenance_ = provenance;
    use_exports([&] { exports_->note_change(frame, provenance); });
    open_waiting_exports();
}

void RunRecords::add_raw(const ImageView& frame) {
    if (!mean_) return;
    try {
        mean_->sum.add(frame);
        if (mean_->sum.frames() >= mean_->frames) save_mean();
    } catch (const Error& error) {
        mean_.reset();
        board_.report_error(error.what());
    }
}

void RunRecords::add(const FrameResult& result) {
    if (trace_log_) trace_log_->add(result.measurements);
    use_exports([&] {
        exports_->write(result);
        ++exported_frames_;
    });
}

void RunRecords::add_timing(std::span<const TimingRow> rows) {
    for (const TimingRow& row : rows) {
        if (timing_log_) timing_log_->add(row);
        use_exports([&] { exports_->write_timing(row); });
    }
}

void RunRecords::end() {
    if (exports_) finish_exports();
    if (mean_) save_mean();
}

void RunRecords::start_exports(const ExportPaths& paths) {
    finish_exports();
    paths_ = paths;
    exports_wait_ = !outputs_of(paths).empty();
    open_waiting_exports();
}

void RunRecords::open_waiting_exports() {
    if (!provenance_ || !std::exchange(exports_wait_, false)) return;
    exported_frames_ = 0;
    try {
        exports_.emplace(paths_, *provenance_);
        board_.with([](StatusBoard::Facts& facts) { facts.status.exporting = true; });
    } catch (const Error& error) {
        board_.report_error(error.what());
    }
}

void RunRecords::finish_exports() {
    exports_wait_ = false;
    use_exports([&] {
        exports_->finish();
        std::string names;
        for (const Output& output : outputs_of(paths_))
            names += (names.empty() ? "" : ", ") + output.path.string();
        board_.tell(Notice::Level::info, fmt::format("Exported {} frames to {}.", exported_frames_, names));
    });
    close_exports();
}

void RunRecords::close_exports() {
    exports_.reset();
    board_.with([](StatusBoard::Facts& facts) { facts.status.exporting = false; });
}

void RunRecords::use_exports(const std::function<void()>& use) {
    if (!exports_) return;
    try {
        use();
    } catch (const Error& error) {
        close_exports();
        board_.report_error(error.what());
    }
}

void RunRecords::save_timing_log(const std::filesystem::path& path, bool overwrite) {
    if (!timing_log_ || !provenance_)
        return board_.report_error("There is no timing log yet: nothing has run.");
    chores_.add([path, overwrite, log = timing_log_, provenance = *provenance_](const std::stop_token&) {
        return fmt::format("Saved the times of {} frames to {}.", log->save(path, overwrite, provenance),
                           path.string());
    });
}

void RunRecords::save_traces(const std::filesystem::path& path, bool overwrite, Tracer tracer) {
    if (!trace_log_) return board_.report_error("There are no traces to save. Draw or load an ROI first.");
    const auto log = tracer ? std::make_shared<TraceLog>(provenance_->settings.rois.size()) : trace_log_;
    const auto markers = board_.with([](const StatusBoard::Facts& facts) { return facts.status.markers; });
    chores_.add([=, trace = std::move(tracer), provenance = *provenance_](const std::stop_token& stop) {
        check_outputs({{path, Output::Kind::table}}, inputs_of(provenance.settings), overwrite);
        if (trace) trace(*log, stop);
        return fmt::format("Saved the traces of {} frames to {}.",
                           log->save(path, overwrite, provenance, markers), path.string());
    });
}

void RunRecords::capture_mean(int frames, const std::filesystem::path& path, std::function<void()> saved) {
    mean_ = std::make_shared<MeanRequest>(MeanRequest{frames, path, std::move(saved)});
}

void RunRecords::save_mean() {
    // It may replace an earlier dark or flat that is in use, which is why only the source is guarded.
    const Settings source_only{.source = provenance_ ? provenance_->settings.source : SourceSettings{}};
    chores_.add(
        [mean = std::exchange(mean_, nullptr), inputs = inputs_of(source_only)](const std::stop_token&) {
            if (mean->sum.frames() == 0) throw Error("No mean was captured: the source gave no more frames.");
            std::error_code named_by_the_check;
            create_directories(mean->path.parent_path(), named_by_the_check);
            check_outputs({{mean->path}}, inputs, true);
            save_tiff(mean->path, mean->sum.mean().view());
            if (mean->saved) mean->saved();
            return fmt::format("Saved the mean of {} frames to {}.", mean->sum.frames(), mean->path.string());
        });
}

}  // namespace ringscope
