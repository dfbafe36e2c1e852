#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "core/rois/roi.h"

namespace ringscope {

/// An ImageJ .roi or RoiSet.zip, in the file's order. Every ROI gets a name. Throws Error.
std::vector<Roi> load_rois(const std::filesystem::path& path);

/// As .roi, for one ROI, or as .zip; replaces any file there in one step. Throws Error.
void save_rois(const std::filesystem::path& path, std::span<const Roi> rois);

}  // namespace ringscope
