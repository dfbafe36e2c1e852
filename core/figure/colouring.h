#pragma once

#include <span>
#include <string>

#include "core/analysis/colour_map.h"
#include "core/frame/image.h"
#include "core/settings/settings.h"

namespace ringscope {

/// What a colour bar says.
struct ColourKey {
    ColourMap colours = grey_map();
    Range range;
    std::string label;
};

/// What a colour bar calls the values of the result, or with `before_operation` those that went into it.
std::string quantity_of(const Settings& settings, std::size_t channel, bool before_operation = false);

struct ColouredImage {
    Image values;  ///< float32
    ColourKey key;
};

/// Each image through the view's LUT for floats, added up as rgb8. They have one size, and there is at least
/// one. A pixel that is NaN in all of them gets the colour `empty`.
Image added_colours(std::span<const ColouredImage> layers, Rgb empty);

}  // namespace ringscope
