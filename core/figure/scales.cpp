#include "core/figure/scales.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ringscope {

double round_length(double most) {
    const double decade = std::pow(10.0, std::floor(std::log10(most)));
    return decade * (most >= 5 * decade ? 5 : most >= 2 * decade ? 2 : 1);
}

std::vector<double> round_ticks(Range range, int most, double least_step) {
    const double span = range.hi - range.lo;
    if (!std::isfinite(span) || span <= 0) return {};
    // A round length is more than two fifths of its limit.
    const double step = std::max(least_step, round_length(2.5 * span / (most - 1)));
    const double first = std::ceil(range.lo / step);
    std::vector<double> ticks;
    for (int i = 0; i < most && (first + i) * step <= range.hi; ++i) ticks.push_back((first + i) * step);
    return ticks;
}

Range rounded_outwards(Range range) {
    if (range.hi <= range.lo) return range;
    const double step = round_length((range.hi - range.lo) / 15);
    return {std::floor(range.lo / step) * step, std::ceil(range.hi / step) * step};
}

std::string label_number(double value, int digits) {
    return fmt::format("{}{:.{}g}", value < 0 ? "−" : "", std::abs(value), digits);
}

ScaleBar scale_bar_within(double most_pixels, std::optional<double> pixel_size_um) {
    if (!pixel_size_um) {
        const double pixels = round_length(std::max(1.0, most_pixels));
        return {pixels, label_number(pixels) + " px"};
    }
    const double um = round_length(most_pixels * *pixel_size_um);
    const std::string label = um >= 1000 ? label_number(um / 1000) + " mm"
                              : um >= 1  ? label_number(um) + " µm"
                                         : label_number(um * 1000) + " nm";
    return {um / *pixel_size_um, label};
}

}  // namespace ringscope
