#pragma once

#include "core/frame/geometry.h"
#include "core/rois/roi.h"

namespace ringscope {

/// The pixels that ImageJ measures for `roi` on an image of this size, in order. No run spans two rows.
/// Throws Error if check_rois would.
RoiMask mask_of(const Roi& roi, Size image);

}  // namespace ringscope
