#include "core/files/tiff_writer.h"

#include "core/files/tiff_part.h"

namespace ringscope {

void save_tiff(const OutputPath& path, const ImageView& image, std::optional<double> pixel_size_um,
               double pixel_aspect) {
    save_tiff(path, std::span(&image, 1), pixel_size_um, pixel_aspect);
}

void save_tiff(const OutputPath& path, std::span<const ImageView> channels,
               std::optional<double> pixel_size_um, double pixel_aspect) {
    const StackScale scale{pixel_size_um, std::nullopt, pixel_aspect, static_cast<int>(channels.size())};
    TiffPart tiff(path, true, channels.front().format, scale, {});
    tiff.append(channels);
    tiff.file().sync();
    tiff.file().close();
}

}  // namespace ringscope
