#include "core/exports/run_exports.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <exception>

#include "core/exports/output_guard.h"
#include "core/exports/provenance_document.h"
#include "core/exports/tables.h"
#include "core/exports/timing_file.h"
#include "core/files/movie_writer.h"
#include "core/files/tiff_stack_writer.h"

namespace ringscope {

struct RunExports::Files {
    Files(ExportPaths export_paths, const Provenance& provenance) : paths(std::move(export_paths)) {
        check_outputs(outputs_of(paths), inputs_of(provenance.settings), paths.overwrite);
        describe(provenance);
        save_documents();
        const auto open = [&](std::optional<CsvFile>& table, const std::filesystem::path& path) {
            if (!path.empty()) table.emplace(path, paths.overwrite);
            return table.has_value();
        };
        if (open(stats, paths.stats)) write_stats_header(*stats);
        if (open(histogram, paths.histogram)) write_histogram_header(*histogram);
        open(traces, paths.traces);
        if (!paths.timing.empty()) timing = TimingFile::create(paths.timing, paths.overwrite);
    }

    /// Until the first frame, what is in force may still change without a trace.
    void describe(const Provenance& provenance) {
        document.emplace(provenance);
        columns = TraceColumns::of(provenance.settings);
        pixel_size_um = result_pixel_size_um(provenance);
        fps = provenance.source.fps;
    }

    void begin() {
        if (std::exchange(begun, true)) return;
        StackOptions options{.overwrite = paths.overwrite, .calibration = {pixel_size_um}};
        if (fps && *fps > 0) options.calibration.frame_interval = Seconds(1 / *fps);
        if (!paths.values.empty()) values.emplace(paths.values, options);
        if (has_tiff_extension(paths.rendered)) {
            rendered.emplace(paths.rendered, options);
        } else if (!paths.rendered.empty()) {
            movie.emplace(paths.rendered, paths.overwrite, MovieWriter::playback_fps(fps));
        }
        if (traces) {
            columns.write_header(*traces);
            traces->end_row();
        }
    }

    void save_documents() {
        for (const Output& output : outputs_of(paths)) document->save_beside(output.path);
        document_saved = true;
    }

    ExportPaths paths;
    std::optional<ProvenanceDocument> document;
    bool document_saved = false;
    bool begun = false;
    TraceColumns columns;
    std::optional<double> pixel_size_um;
    std::optional<double> fps;

    std::optional<TiffStackWriter> values;
    std::optional<TiffStackWriter> rendered;
    std::optional<MovieWriter> movie;
    std::optional<CsvFile> stats;
    std::optional<CsvFile> histogram;
    std::optional<CsvFile> traces;
    std::unique_ptr<TimingFile> timing;
};

RunExports::RunExports(const ExportPaths& paths, const Provenance& provenance)
    : files_(std::make_unique<Files>(paths, provenance)) {}

RunExports::~RunExports() {
    try {
        finish();
    } catch (const std::exception& error) {
        spdlog::warn("{}", error.what());
    }
}

Extras RunExports::extras() const {
    if (!files_) return {};
    return {.values = !files_->paths.values.empty(), .rendered = !files_->paths.rendered.empty()};
}

void RunExports::note_change(std::int64_t frame, const Provenance& provenance) {
    if (!files_) return;
    files_->document_saved = false;
    if (!files_->begun) return files_->describe(provenance);
    if (files_->traces && TraceColumns::of(provenance.settings) != files_->columns) {
        throw Error(
            fmt::format("Cannot go on with {}: the ROIs or the operation changed, and so its columns.",
                        files_->paths.traces.string()));
    }
    files_->document->note_change(frame, provenance);
    files_->pixel_size_um = result_pixel_size_um(provenance);
}

void RunExports::write(const FrameResult& result) {
    if (!files_) return;
    Files& files = *files_;
    // Frames that were already in flight when the exports started have no images.
    const Extras wanted = extras();
    if (!files.begun && ((wanted.values && !result.values) || (wanted.rendered && !result.rendered))) return;
    files.begin();

    const Measurements& frame = result.measurements;
    if (files.values) files.values->append({&result.values.value(), 1});
    if (files.rendered) files.rendered->append({&result.rendered.value(), 1});
    if (files.movie) files.movie->append(result.rendered.value());
    if (files.stats) write_stats_rows(*files.stats, frame, files.pixel_size_um);
    if (files.histogram) write_histogram_rows(*files.histogram, frame);
    if (files.traces) {
        files.columns.write_cells(*files.traces, frame.stamp.number, frame.stamp.time, frame.rois);
        files.traces->end_row();
    }
}

void RunExports::write_timing(const TimingRow& row) {
    if (files_ && files_->timing) files_->timing->write(row);
}

void RunExports::finish() {
    const std::unique_ptr<Files> files = std::move(files_);
    if (!files) return;
    // One file's failure must not cost the others their last rows.
    std::exception_ptr first_failure;
    const auto attempt = [&](bool wanted, const auto& step) {
        try {
            if (wanted) step();
        } catch (const Error&) {
            if (!first_failure) first_failure = std::current_exception();
        }
    };
    attempt(true, [&] { files->begin(); });
    for (auto* table : {&files->stats, &files->histogram, &files->traces})
        attempt(table->has_value(), [&] { (*table)->close(); });
    for (auto* stack : {&files->values, &files->rendered})
        attempt(stack->has_value(), [&] { (*stack)->finish(); });
    attempt(files->timing != nullptr, [&] { files->timing->finish(); });
    attempt(files->movie.has_value(), [&] { files->movie->finish(); });
    attempt(!files->document_saved, [&] { files->save_documents(); });
    if (first_failure) std::rethrow_exception(first_failure);
}

}  // namespace ringscope
