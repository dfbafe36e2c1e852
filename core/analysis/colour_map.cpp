#include "core/analysis/colour_map.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <opencv2/imgproc.hpp>

#include "core/analysis/lut_file.h"
#include "core/base/error.h"
#include "core/base/whole_file.h"

namespace ringscope {
namespace {

ColourMap inverted_map() {
    ColourMap map = grey_map();
    std::reverse(map.begin(), map.end());
    return map;
}

/// From black to the colour that has these primaries in full.
template <bool red, bool green, bool blue>
ColourMap one_colour_map() {
    ColourMap map = grey_map();
    for (Rgb& colour : map) {
        if (!red) colour.r = 0;
        if (!green) colour.g = 0;
        if (!blue) colour.b = 0;
    }
    return map;
}

/// Every eighth entry of ImageJ's Fire, which is linear between them.
ColourMap fire_map() {
    constexpr auto stops = std::to_array<Rgb>(
        {{0, 0, 0},       {0, 0, 61},     {1, 0, 96},    {25, 0, 130},   {49, 0, 165},   {73, 0, 192},
         {98, 0, 220},    {122, 0, 227},  {146, 0, 210}, {162, 0, 181},  {173, 0, 151},  {184, 0, 122},
         {195, 0, 93},    {207, 14, 64},  {217, 35, 35}, {229, 57, 5},   {240, 79, 0},   {252, 101, 0},
         {255, 117, 0},   {255, 133, 0},  {255, 147, 0}, {255, 161, 0},  {255, 175, 0},  {255, 190, 0},
         {255, 205, 0},   {255, 219, 0},  {255, 234, 0}, {255, 248, 35}, {255, 255, 98}, {255, 255, 160},
         {255, 255, 223}, {255, 255, 255}});
    return stretch_colours(stops);
}

/// Blue through white to red-brown, which the common kinds of colour blindness can tell apart.
ColourMap diverging_map() {
    constexpr auto stops =
        std::to_array<Rgb>({{18, 52, 130}, {92, 152, 214}, {246, 246, 246}, {238, 134, 72}, {138, 22, 20}});
    ColourMap map;
    for (std::size_t i = 0; i < map.size(); ++i) {
        const double position = static_cast<double>(i * (stops.size() - 1)) / 255;
        const std::size_t stop = std::min(static_cast<std::size_t>(position), stops.size() - 2);
        const auto mix = [&](std::uint8_t Rgb::*channel) {
            return static_cast<std::uint8_t>(std::lround(std::lerp(
                stops[stop].*channel, stops[stop + 1].*channel, position - static_cast<double>(stop))));
        };
        map[i] = {mix(&Rgb::r), mix(&Rgb::g), mix(&Rgb::b)};
    }
    return map;
}

template <cv::ColormapTypes type>
ColourMap opencv_map() {
    ColourMap map = grey_map();
    cv::Mat colours(1, static_cast<int>(map.size()), CV_8UC3, map.data());
    cv::Mat bgr;
    cv::applyColorMap(colours, bgr, type);
    cv::cvtColor(bgr, colours, cv::COLOR_BGR2RGB);
    return map;
}

struct BuiltInMap {
    std::string_view name;
    ColourMap (*make)();
};

constexpr auto built_in_maps = std::to_array<BuiltInMap>({
    {"grey", grey_map},
    {"inverted", inverted_map},
    {"green", one_colour_map<false, true, false>},
    {"magenta", one_colour_map<true, false, true>},
    {"cyan", one_colour_map<false, true, true>},
    {"yellow", one_colour_map<true, true, false>},
    {"red", one_colour_map<true, false, false>},
    {"blue", one_colour_map<false, false, true>},
    {"fire", fire_map},
    {"viridis", opencv_map<cv::COLORMAP_VIRIDIS>},
    {"inferno", opencv_map<cv::COLORMAP_INFERNO>},
    {"diverging", diverging_map},
});

}  // namespace

std::span<const std::string_view> colour_map_names() {
    static constexpr auto names = [] {
        std::array<std::string_view, built_in_maps.size()> all;
        for (std::size_t i = 0; i < all.size(); ++i) all[i] = built_in_maps[i].name;
        return all;
    }();
    return names;
}

ColourMap load_colour_map(const std::string& name_or_file) {
    for (const BuiltInMap& map : built_in_maps) {
        if (map.name == name_or_file) return map.make();
    }
    std::error_code ignored;
    const bool looks_like_name = name_or_file.find_first_of("./") == std::string::npos;
    if (looks_like_name && !std::filesystem::exists(name_or_file, ignored)) {
        throw UsageError(fmt::format("There is no LUT named \"{}\". Choose one of {}, or a .lut file.",
                                     name_or_file, fmt::join(colour_map_names(), ", ")));
    }
    const std::string bytes = read_whole_file(name_or_file, "LUT", max_lut_bytes);
    try {
        return parse_lut(bytes);
    } catch (const Error& cause) {
        throw Error(fmt::format("Cannot read the LUT {}: {}.", name_or_file, cause.what()));
    }
}

ColourMap with_gamma(const ColourMap& map, double gamma) {
    ColourMap result;
    for (std::size_t i = 0; i < map.size(); ++i) {
        const double level = 255 * std::pow(static_cast<double>(i) / 255, gamma);
        result[i] = map[static_cast<std::size_t>(std::lround(std::fmin(level, 255)))];
    }
    return result;
}

}  // namespace ringscope
