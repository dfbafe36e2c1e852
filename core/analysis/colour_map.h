#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace ringscope {

struct Rgb {
    std::uint8_t r = 0;
    std::uint8_t g = 0;
    std::uint8_t b = 0;
    bool operator==(const Rgb&) const = default;
};

using ColourMap = std::array<Rgb, 256>;

constexpr Rgb nan_colour{0, 84, 92};
constexpr Rgb threshold_colour{255, 0, 0};
constexpr Rgb saturated_colour{0, 255, 255};

constexpr ColourMap grey_map() {
    ColourMap map;
    for (std::size_t i = 0; i < map.size(); ++i) {
        const auto level = static_cast<std::uint8_t>(i);
        map[i] = {level, level, level};
    }
    return map;
}

/// grey, inverted, green, magenta, cyan, yellow, red, blue, fire, viridis, inferno, diverging.
std::span<const std::string_view> colour_map_names();

/// A built-in map, or else an ImageJ .lut file. Throws Error.
ColourMap load_colour_map(const std::string& name_or_file);

/// Entry i becomes entry round(255 (i/255)^gamma).
ColourMap with_gamma(const ColourMap& map, double gamma);

}  // namespace ringscope
