#include "core/exports/projection_file.h"

#include <nlohmann/json.hpp>

#include "core/exports/tables.h"
#include "core/files/tiff_part.h"

namespace ringscope {

void save_projection(const OutputPath& path, bool overwrite, const Projections& projections,
                     ProjectionKind kind, const Provenance& provenance) {
    std::vector<ImageView> pages;
    pages.reserve(projections.channels.size());
    for (std::size_t channel = 0; channel < projections.channels.size(); ++channel)
        pages.push_back(projections.of(kind, channel).view());
    const StackScale scale{result_pixel_size_um(provenance), std::nullopt, provenance.source.pixel_aspect,
                           static_cast<int>(pages.size())};
    TiffPart tiff(path, overwrite, pages.at(0).format, scale, {});
    tiff.append(pages);
    tiff.file().sync();
    tiff.file().close();
}

nlohmann::ordered_json projection_document(const Projections& projections,
                                           std::optional<ProjectionKind> kind) {
    nlohmann::ordered_json document{{"frames", projections.frames},
                                    {"first_frame", projections.first_frame},
                                    {"last_frame", projections.last_frame}};
    if (kind) document["kind"] = name_of(*kind);
    return document;
}

}  // namespace ringscope
