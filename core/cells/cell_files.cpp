#include "core/cells/cell_files.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/exports/provenance_document.h"
#include "core/exports/tables.h"
#include "core/files/tiff_writer.h"
#include "core/rois/roi_file.h"
#include "core/rois/roi_mask.h"

namespace ringscope {

Image label_image(std::span<const Roi> rois, Size size) {
    Image labels(FrameFormat{size, PixelFormat::full(PixelType::mono16)});
    for (std::size_t label = rois.size(); label > 0; --label) {
        for (const PixelRun& run : mask_of(rois[label - 1], size)) {
            std::ranges::fill(labels.samples<std::uint16_t>().subspan(run.first, run.count),
                              static_cast<std::uint16_t>(label));
        }
    }
    return labels;
}

void save_cells(const CellRequest& request, std::span<const FoundCell> cells, std::int64_t frames,
                const Provenance& provenance) {
    std::vector<Outline> outlines;
    outlines.reserve(cells.size());
    for (const FoundCell& cell : cells) outlines.push_back(cell.outline);
    const std::vector<Roi> rois = cell_rois(outlines);

    ProvenanceDocument document(provenance);
    nlohmann::ordered_json& about = document.root()["cells"];
    about = {{"proposal", true},
             {"diameter_px", request.search.diameter_px},
             {"sensitivity", request.search.sensitivity},
             {"frames", frames}};
    for (std::size_t i = 0; i < cells.size(); ++i) {
        about["found"].push_back({{"roi", rois[i].name},
                                  {"by", cells[i].is_active ? "activity" : "mean image"},
                                  {"evidence", cells[i].evidence}});
    }

    save_rois(request.rois, rois);
    document.save_beside(request.rois);
    if (request.labels.empty()) return;
    const Image labels = label_image(rois, provenance.recipe.value().result_format().size);
    save_tiff(request.labels, labels.view(), result_pixel_size_um(provenance),
              provenance.source.pixel_aspect);
    document.save_beside(request.labels);
}

}  // namespace ringscope
