#pragma once

#include <optional>

#include "core/files/output_path.h"
#include "core/frame/image.h"

namespace ringscope {

/// Saves one image as a TIFF that ImageJ opens, replacing any file there. Throws Error.
void save_tiff(const OutputPath& path, const ImageView& image, std::optional<double> pixel_size_um = {},
               double pixel_aspect = 1);
/// The same for an image of each channel.
void save_tiff(const OutputPath& path, std::span<const ImageView> channels,
               std::optional<double> pixel_size_um, double pixel_aspect);

}  // namespace ringscope
