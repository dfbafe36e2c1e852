#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/exports/provenance.h"
#include "core/files/output_path.h"
#include "core/pipeline/projections.h"

namespace ringscope {

/// A calibrated float TIFF with a page for each channel. Throws Error.
void save_projection(const OutputPath& path, bool overwrite, const Projections& projections,
                     ProjectionKind kind, const Provenance& provenance);

/// What FILE.meta.json says under "projection".
nlohmann::ordered_json projection_document(const Projections& projections,
                                           std::optional<ProjectionKind> kind);

}  // namespace ringscope
