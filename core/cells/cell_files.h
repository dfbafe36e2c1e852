#pragma once

#include <filesystem>

#include "core/cells/cell_finder.h"
#include "core/exports/provenance.h"

namespace ringscope {

/// What `ringscope cells` is asked for.
struct CellRequest {
    CellSearch search;
    std::filesystem::path rois;
    std::filesystem::path labels;  ///< Empty: none.
};

/// uint16: 0 for the background, and from 1 the ROI that measures the pixel. Of two, it is the first.
Image label_image(std::span<const Roi> rois, Size size);

/// Saves the ROIs and the labels, each with its FILE.meta.json. They replace what is there. Throws Error.
void save_cells(const CellRequest& request, std::span<const FoundCell> cells, std::int64_t frames,
                const Provenance& provenance);

}  // namespace ringscope
