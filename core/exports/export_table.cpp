#include "core/exports/export_table.h"

#include "core/exports/formats/projection.h"
#include "core/settings/motion_settings.h"

namespace ringscope {

MakeExport make_stack, make_rendered, make_stats_table, make_histogram_table, make_traces_table,
    make_events_table, make_summary_table;
MakeExport make_shifts_table, make_figure;

std::span<const ExportKind> export_table() {
    using enum ExportKind::Input;
    using Files = Output::Kind;
    // clang-format off
    static constexpr auto table = std::to_array<ExportKind>({
        {"out", "FILE.tif", "The result's values", make_stack, values, Files::values,
         {"Processed &values as a stack…", "The true values, for ImageJ", "TIFF stacks (*.tif *.tiff)",
          "_processed.tif"}},
        {"rendered", "FILE.tif|.mp4", "The picture, after the colour map", make_rendered, rendered,
         Files::rendered, {"Processed view as a &movie…", "The image in its colours, for a talk",
                           "MP4 movies (*.mp4);;RGB TIFF stacks (*.tif)", "_view.mp4"}},
        {"stats", "FILE", "Statistics of every frame, as CSV", make_stats_table, numbers, Files::table,
         {"&Statistics…", "Lowest, highest, mean and standard deviation", "Tables (*.csv)", "_stats.csv"}},
        {"histogram", "FILE", "The histogram of every frame, as CSV", make_histogram_table, numbers,
         Files::table, {"&Histograms…", "The counts of 256 bins", "Tables (*.csv)", "_histograms.csv"}},
        {.name = "traces", .syntax = "FILE", .help = "The ROIs' means in every frame, as CSV",
         .make = make_traces_table, .wants_traces = true},
        {.name = "events", .syntax = "FILE", .help = "The peaks of the traces, as CSV",
         .make = make_events_table, .wants_traces = true},
        {.name = "summary", .syntax = "FILE", .help = "Each ROI's area, noise and rate of events, as CSV",
         .make = make_summary_table, .wants_traces = true},
        {.name = "shifts", .syntax = "FILE", .help = "How far every frame had moved, as CSV",
         .make = make_shifts_table, .menu = {"Motion shi&fts…", "How far the scene had moved", "Tables (*.csv)",
                                             "_shifts.csv"}, .applies = corrects_motion},
        {.name = "figure", .syntax = "FILE.pdf|.png", .help = "The projection and its ROIs beside their traces",
         .make = make_figure, .files = Files::figure, .wants_projections = true, .wants_traces = true},
        {"timing", "FILE.csv|.json", "Where each frame's time went, as CSV or a Chrome trace",
         make_timing_log, timing},
        projection_export<ProjectionKind::mean>("projection-mean"),
        projection_export<ProjectionKind::max>("projection-max"),
        projection_export<ProjectionKind::std>("projection-std"),
        projection_export<ProjectionKind::correlation>("projection-correlation"),
        projection_export<ProjectionKind::input_mean>("projection-input-mean"),
    });
    // clang-format on
    return table;
}

std::vector<Output> outputs_of(const ExportRequest& request) {
    std::vector<Output> outputs;
    for (const ExportKind& kind : export_table()) {
        if (request.paths.contains(kind.name)) outputs.push_back({request.paths.at(kind.name), kind.files});
    }
    return outputs;
}

}  // namespace ringscope
