#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ringscope {

struct Vertex {
    double x = 0;
    double y = 0;
    bool operator==(const Vertex&) const = default;
};

enum class RoiShape : std::uint8_t { rectangle, oval, polygon, freehand, composite };

/// A region in the pixel coordinates of the result, with (0, 0) at the top left corner of the first pixel.
struct Roi {
    std::string name;
    RoiShape shape = RoiShape::rectangle;
    /// Rectangle and oval: one outline of two opposite corners. Polygon and freehand: one outline.
    /// Composite: any number, filled by the even-odd rule.
    std::vector<std::vector<Vertex>> outlines;
    bool operator==(const Roi&) const = default;
};

/// Pixels that follow one another in row-major order.
struct PixelRun {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    bool operator==(const PixelRun&) const = default;
};

/// The pixels of a region that lie inside the image. It may be empty.
using RoiMask = std::vector<PixelRun>;

}  // namespace ringscope
