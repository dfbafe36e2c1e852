#pragma once

#include <string>
#include <string_view>

#include "core/base/error.h"
#include "core/rois/roi.h"

namespace ringscope {

/// A sound ImageJ ROI that encloses no pixels: a line, points, an angle, or a text or image overlay.
class NotARegion : public Error {
public:
    using Error::Error;
};

/// The contents of a .roi file. The name is empty if it holds none. Ellipses and rounded or rotated
/// rectangles become composites; splines and traced shapes become freehand outlines.
/// Throws an Error, or NotARegion, whose message is the cause alone.
Roi decode_roi(std::string_view bytes);

/// `roi` must pass check_rois.
std::string encode_roi(const Roi& roi);

}  // namespace ringscope
