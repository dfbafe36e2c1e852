#pragma once

#include <vector>

#include "core/frame/geometry.h"
#include "core/rois/roi.h"

namespace ringscope {

/// A closed line: the last point joins the first.
using Outline = std::vector<Vertex>;

constexpr bool has_two_corners(RoiShape shape) {
    return shape == RoiShape::rectangle || shape == RoiShape::oval;
}

struct Box {
    Vertex min;
    Vertex max;

    double width() const { return max.x - min.x; }
    double height() const { return max.y - min.y; }
    bool operator==(const Box&) const = default;
};

/// The smallest box around the points; all zero if there are none.
Box bounds_of(const std::vector<Outline>& outlines);

/// The whole pixels that ImageJ gives a rectangle or an oval in `box`: it drops the fraction of the top left
/// corner and rounds the size up.
Rect pixel_box(const Box& box);

/// Whether `point` is inside the shape, by its geometry and not by its pixels.
bool contains(const Roi& roi, const Vertex& point);

Roi moved(Roi roi, double dx, double dy);

/// Stretches the ROI so that its bounds become `target`.
Roi fitted(Roi roi, const Box& target);

/// How the result's pixels lie on the sensor's.
struct PixelGrid {
    Point origin;
    int bin = 1;
    bool operator==(const PixelGrid&) const = default;
};

/// The same place on the sensor, in another grid. Fractions are kept, so that the way back loses nothing.
Roi regridded(Roi roi, const PixelGrid& from, const PixelGrid& to);

}  // namespace ringscope
