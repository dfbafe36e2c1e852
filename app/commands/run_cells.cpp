#include "app/commands/run_cells.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/commands/run_process.h"
#include "app/logging.h"
#include "core/base/error.h"
#include "core/experiment/map_sink.h"
#include "core/files/stack_files.h"
#include "core/settings/limits.h"
#include "core/settings/value_text.h"

namespace ringscope {
namespace {

double cell_option(std::string_view name, const std::string& text, Range limits) {
    try {
        double value = 0;
        parse_value(text, value);
        if (value >= limits.lo && value <= limits.hi) return value;
        throw UsageError(fmt::format("expected a number from {} to {}", limits.lo, limits.hi));
    } catch (const UsageError& error) {
        throw UsageError(fmt::format("--{} {}: {}.", name, text, error.what()));
    }
}

void check_cell_count(std::size_t found, const CellFinder& finder, const Maps& maps,
                      const CellSearch& search) {
    if (found > max_rois) {
        throw Error(
            fmt::format("{} cells were found, and a set holds at most {} ROIs. Lower --sensitivity, or "
                        "crop the image.",
                        found, max_rois));
    }
    if (found > 0) return;
    const bool may_move = !maps.provenance.recipe->motion && maps.stretches.frames() > 1;
    throw Error(fmt::format(
        "No cells of about {} pixels were found, so nothing was written. {}{}Check --diameter{}{}.",
        search.diameter_px, finder.caution(), finder.caution().empty() ? "" : " ",
        finder.cells(1).empty() ? "" : ", or raise --sensitivity",
        may_move ? "; if the movie moves, add --motion rigid" : ""));
}

}  // namespace

CellRequest cell_request(const std::string& diameter, const std::optional<std::string>& sensitivity,
                         const std::filesystem::path& rois, const std::filesystem::path& labels) {
    constexpr double greatest_diameter_px = 10'000;
    CellRequest request{.rois = rois, .labels = labels};
    request.search.diameter_px =
        cell_option("diameter", diameter, {CellSearch::least_diameter_px, greatest_diameter_px});
    if (sensitivity) request.search.sensitivity = cell_option("sensitivity", *sensitivity, {0, 1});
    if (extension_of(rois) != ".zip")
        throw UsageError(fmt::format("Cannot write {}: its name must end in .zip.", rois.string()));
    return request;
}

std::vector<Output> outputs_of(const CellRequest& request) {
    std::vector<Output> outputs{{request.rois, Output::Kind::table}};
    if (!request.labels.empty()) outputs.push_back({request.labels, Output::Kind::values});
    return outputs;
}

int run_cells(const Options& options, const CellRequest& request, const PipelineFactory& make_pipeline) {
    const auto sink = std::make_shared<MapSink>(MapWishes{.stretches = true});
    if (const int status = run_process(options, make_pipeline, sink); status != 0) return status;
    const std::shared_ptr<const Maps> maps = sink->newest();
    if (!maps) throw Error("No cells can be found, because there is no frame.");
    if (!maps->refusal.empty()) throw Error(maps->refusal);

    const CellFinder finder(maps->stretches, request.search.diameter_px, maps->provenance.source.fps);
    const std::span<const FoundCell> cells = finder.cells(request.search.sensitivity);
    check_cell_count(cells.size(), finder, *maps, request.search);
    if (!finder.caution().empty()) print_message("warning: " + finder.caution());
    if (const std::int64_t first = maps->provenance.history_from; first > 0) {
        print_message(fmt::format(
            "warning: The processing changed at frame {}, so earlier frames were not searched.", first));
    }
    // The run may have been long, and someone may have taken the names meanwhile.
    check_outputs(outputs_of(request), inputs_of(maps->provenance.settings), options.exports.overwrite);
    save_cells(request, cells, maps->stretches.frames(), maps->provenance);

    const auto active = std::ranges::count(cells, true, &FoundCell::is_active);
    fmt::print(
        "Found {} {}: {} by activity and {} in the mean image. The ROIs in {} are a proposal: look them "
        "over.\n",
        cells.size(), cells.size() == 1 ? "cell" : "cells", active, std::ssize(cells) - active,
        request.rois.string());
    return 0;
}

}  // namespace ringscope
