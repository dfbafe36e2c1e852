#include "core/exports/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/replay/replay.h"
#include "core/traces/trace_rois.h"

namespace ringscope {

std::string_view channel_name(const Measurements& frame, std::size_t channel) {
    if (!frame.merged.empty()) return std::string_view("0123").substr(channel, 1);
    return frame.channels.size() == 1 ? "grey" : std::string_view("rgb").substr(channel, 1);
}

std::optional<double> result_pixel_size_um(const Provenance& provenance) {
    if (!provenance.source.pixel_size_um) return std::nullopt;
    const int bin = provenance.recipe ? provenance.recipe->bin : provenance.settings.process.bin;
    return *provenance.source.pixel_size_um * bin;
}

std::optional<double> result_pixel_area_um2(const Provenance& provenance) {
    return provenance.source.pixel_area_um2(provenance.recipe ? provenance.recipe->bin
                                                              : provenance.settings.process.bin);
}

TraceColumns TraceColumns::of(const Settings& settings) {
    const auto ever = [&](const auto& holds) {
        return settings.replay ? std::ranges::any_of(settings.replay->stages, holds) : holds(settings);
    };
    return of(all_trace_rois(settings),
              ever([](const auto& stage) { return info_of(stage.process.operation).transforms; }),
              ever([](const auto& stage) { return stage.traces.neuropil.has_value(); }));
}

TraceColumns TraceColumns::of(const std::vector<Roi>& rois, bool with_raw, bool with_neuropil) {
    TraceColumns columns{{}, with_raw, with_neuropil};
    // Names are compared as they will be written.
    std::set<std::string> taken{"frame", "time_s", "marker"};
    std::set<std::string> given;
    for (const Roi& roi : rois) given.insert(as_spreadsheet_text(roi.name));

    for (const Roi& roi : rois) {
        const std::string wanted = roi.name.empty() ? fmt::format("ROI {}", columns.names.size() + 1)
                                                    : as_spreadsheet_text(roi.name);
        const auto is_free = [&](const std::string& name) {
            if (taken.contains(name) || (columns.with_raw && taken.contains(name + ".raw"))) return false;
            if (with_neuropil && taken.contains(name + ".neuropil")) return false;
            return (name == wanted && !roi.name.empty()) || !given.contains(name);
        };
        std::string name = wanted;
        for (int copy = 2; !is_free(name); ++copy) name = fmt::format("{} ({})", wanted, copy);
        taken.insert(name);
        if (columns.with_raw) taken.insert(name + ".raw");
        if (with_neuropil) taken.insert(name + ".neuropil");
        columns.names.push_back(name);
    }
    return columns;
}

void TraceColumns::write_header(CsvFile& table) const {
    table.plain("frame,time_s");
    const auto write_all = [&](const char* ending) {
        for (const std::string& name : names) table.text(name + ending);
    };
    write_all("");
    if (with_raw) write_all(".raw");
    if (with_neuropil) write_all(".neuropil");
}

void TraceColumns::write_cells(CsvFile& table, std::int64_t frame, std::optional<Seconds> time,
                               std::span<const RoiMeans> means) const {
    const auto write_all = [&](std::optional<double> RoiMeans::*kind) {
        for (std::size_t roi = 0; roi < names.size(); ++roi) {
            const std::optional<double> mean = roi < means.size() ? means[roi].*kind : std::nullopt;
            table.number(mean && !std::isnan(*mean) ? mean : std::nullopt);
        }
    };
    table.integer(frame).seconds(time);
    write_all(&RoiMeans::result);
    if (with_raw) write_all(&RoiMeans::raw);
    if (with_neuropil) write_all(&RoiMeans::neuropil);
}

}  // namespace ringscope
