#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/analysis/colour_map.h"

namespace ringscope {

/// Far apart in Oklab, and of a lightness that shows on white paper and on a black image.
constexpr auto roi_colours =
    std::to_array<Rgb>({{232, 144, 24},  {48, 160, 232},  {24, 176, 112},  {224, 96, 176}, {144, 120, 48},
                        {144, 96, 232},  {224, 64, 48},   {192, 160, 248}, {8, 136, 144},  {168, 184, 8},
                        {240, 152, 168}, {88, 192, 192},  {160, 104, 152}, {8, 144, 8},    {24, 120, 240},
                        {200, 120, 112}, {248, 128, 240}, {104, 128, 184}, {128, 152, 8},  {248, 96, 120}});

/// Nearly halfway to this level of grey.
constexpr Rgb shade_of(Rgb colour, int grey) {
    const auto mixed = [grey](int level) { return static_cast<std::uint8_t>((11 * level + 9 * grey) / 20); };
    return {mixed(colour.r), mixed(colour.g), mixed(colour.b)};
}

/// For the ROI at this place in the list, wherever it is drawn. In a merge, the traces of the later channels
/// get a darker, a lighter and a greyer shade of it.
constexpr Rgb roi_colour(std::size_t index, std::size_t channel = 0) {
    const Rgb own = roi_colours[index % roi_colours.size()];
    constexpr std::array greys{30, 235, 128};
    return channel == 0 ? own : shade_of(own, greys[(channel - 1) % greys.size()]);
}

}  // namespace ringscope
