#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/rois/roi_geometry.h"

namespace ringscope {

// ImageJ measures a curved shape on a polygon that stands in for it. These make the same polygons.
// Each throws an Error whose message is the cause alone.

/// The commands of a composite's path. Each is followed by the x and y of its points.
enum class PathCommand : std::uint8_t { move, line, quadratic, cubic, close };

std::vector<Outline> flatten_path(std::span<const float> path);

Outline rounded_rectangle(const Rect& box, int corner_diameter);

/// The ellipse whose long axis runs from `from` to `to`.
Outline tilted_ellipse(const Vertex& from, const Vertex& to, double aspect_ratio);

/// The rectangle whose middle line runs from `from` to `to`.
Outline tilted_rectangle(const Vertex& from, const Vertex& to, double width);

/// The smooth closed curve that "Fit Spline" draws through the points of a polygon.
Outline closed_spline(const Outline& knots);

}  // namespace ringscope
