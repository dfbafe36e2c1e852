#pragma once

#include "core/exports/export_table.h"

namespace ringscope {

std::unique_ptr<ExportFormat> make_projection(const OutputPath& path, bool overwrite, ProjectionKind kind);

/// A line of the table of exports. All of them are given with one option, `--projection`.
template <ProjectionKind Kind>
constexpr ExportKind projection_export(std::string_view name) {
    return {
        .name = name,
        .make = [](const OutputPath& path, bool overwrite) { return make_projection(path, overwrite, Kind); },
        .files = Output::Kind::values,
        .wants_projections = true,
        .projection = Kind};
}

/// Adds what one `--projection KIND:FILE.tif` asks for. Throws UsageError.
void add_projection_option(ExportRequest& request, std::string_view text);

}  // namespace ringscope
