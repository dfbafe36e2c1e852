#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/frame/geometry.h"

// Round numbers for axes and scale bars.

namespace ringscope {

/// The largest of ..., 0.5, 1, 2, 5, 10, 20, ... that is no more than `most`, which must be positive.
double round_length(double most);

/// The round numbers in `range`, at most `most` of them and at least `least_step` apart.
std::vector<double> round_ticks(Range range, int most, double least_step = 0);

/// A little wider, so that both ends are short to write.
Range rounded_outwards(Range range);

/// With a true minus sign, and a decimal point in every locale.
std::string label_number(double value, int digits = 9);

struct ScaleBar {
    double pixels = 0;
    std::string label;  ///< "50 µm", or "50 px" if the size of a pixel is not known.
};

/// The longest bar of a round length that is no longer than this. One in pixels has at least one.
ScaleBar scale_bar_within(double most_pixels, std::optional<double> pixel_size_um);

}  // namespace ringscope
