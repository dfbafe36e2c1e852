#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/exports/provenance.h"
#include "core/files/csv_file.h"
#include "core/pipeline/result.h"

// What several of the exported tables have in common.

namespace ringscope {

/// Of a pixel of the result, which binning enlarges.
std::optional<double> result_pixel_size_um(const Provenance& provenance);
std::optional<double> result_pixel_area_um2(const Provenance& provenance);

/// What the `channel` column says.
std::string_view channel_name(const Measurements& frame, std::size_t channel);

struct TraceColumns {
    /// Made distinct from one another and from the fixed columns: "soma", "soma (2)".
    std::vector<std::string> names;
    bool with_raw = false;
    bool with_neuropil = false;
    bool operator==(const TraceColumns&) const = default;

    /// For their all_trace_rois.
    static TraceColumns of(const Settings& settings);
    static TraceColumns of(const std::vector<Roi>& rois, bool with_raw, bool with_neuropil = false);

    int cells_per_roi() const { return 1 + (with_raw ? 1 : 0) + (with_neuropil ? 1 : 0); }
    std::size_t cells_per_row() const { return 2 + names.size() * cells_per_roi(); }

    // Both leave the row open for more cells.
    void write_header(CsvFile& table) const;
    void write_cells(CsvFile& table, std::int64_t frame, std::optional<Seconds> time,
                     std::span<const RoiMeans> means) const;
};

}  // namespace ringscope
