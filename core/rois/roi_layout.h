#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

/// ImageJ's .roi format: a header, the points, a second header and the name, all big-endian.
namespace ringscope::roi_layout {

constexpr std::string_view magic = "Iout";
constexpr std::size_t header_bytes = 64;  ///< Of each header.

enum class Type : std::uint8_t {
    polygon,
    rectangle,
    oval,
    line,
    free_line,
    polyline,
    none,
    freehand,
    traced,
    angle,
    point
};
enum class Subtype : std::uint8_t { plain, text, arrow, ellipse, image, rotated_rectangle };

// Offsets in the first header.
constexpr std::size_t version = 4;
constexpr std::size_t type = 6;
constexpr std::size_t top = 8;
constexpr std::size_t left = 10;
constexpr std::size_t bottom = 12;
constexpr std::size_t right = 14;
constexpr std::size_t point_count = 16;
constexpr std::size_t four_floats = 18;  ///< x, y, width and height, or the two ends of an axis.
constexpr std::size_t path_floats = 36;  ///< Not 0: a composite, whose path stands in place of the points.
constexpr std::size_t subtype = 48;
constexpr std::size_t options = 50;
constexpr std::size_t axis_parameter = 52;  ///< An ellipse's aspect ratio, or a rotated rectangle's width.
constexpr std::size_t corner_diameter = 54;
constexpr std::size_t second_header = 60;

// Offsets in the second header.
constexpr std::size_t name_offset = 16;
constexpr std::size_t name_length = 20;  ///< In UTF-16 units.

// Bits of `options`.
constexpr std::uint32_t spline_fit = 1;
constexpr std::uint32_t subpixel = 128;

// The versions that brought each feature.
constexpr std::uint32_t version_with_splines = 218;
constexpr std::uint32_t version_with_subpixel_points = 222;
constexpr std::uint32_t version_with_subpixel_boxes = 223;
constexpr std::uint32_t version_written = 228;

/// 16-bit coordinates run from here to 65535 above.
constexpr int lowest_coordinate = -5000;

}  // namespace ringscope::roi_layout
