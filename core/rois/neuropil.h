#pragma once

#include <vector>

#include "core/frame/geometry.h"
#include "core/rois/roi.h"

namespace ringscope {

/// For each mask, the pixels that are more than 2 and at most 2 + D away from it and belong to no mask. D is
/// the diameter of a disc of the mask's area, and distances are between the pixels' centres. The masks are as
/// mask_of gives them.
std::vector<RoiMask> neuropil_rings(const std::vector<RoiMask>& masks, Size image);

}  // namespace ringscope
