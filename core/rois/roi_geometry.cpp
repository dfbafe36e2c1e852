#include "core/rois/roi_geometry.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace ringscope {
namespace {

/// Removes the rounding error from what should be a whole number: it would cost a rectangle a column.
double settled_coordinate(double value) {
    const double whole = std::round(value);
    return std::abs(value - whole) < 1e-7 ? whole : value;
}

template <typename Map>
Roi with_mapped_points(Roi roi, Map map) {
    for (Outline& outline : roi.outlines) {
        for (Vertex& point : outline) {
            const Vertex mapped = map(point);
            point = {settled_coordinate(mapped.x), settled_coordinate(mapped.y)};
        }
    }
    return roi;
}

}  // namespace

Box bounds_of(const std::vector<Outline>& outlines) {
    std::optional<Box> box;
    for (const Outline& outline : outlines) {
        for (const Vertex& point : outline) {
            const Box so_far = box.value_or(Box{point, point});
            box = {{std::min(so_far.min.x, point.x), std::min(so_far.min.y, point.y)},
                   {std::max(so_far.max.x, point.x), std::max(so_far.max.y, point.y)}};
        }
    }
    return box.value_or(Box{});
}

Rect pixel_box(const Box& box) {
    // Through float, as in a saved file.
    const auto corner = [](double value) { return static_cast<int>(static_cast<float>(value)); };
    const auto side = [](double value) {
        return std::max(1, static_cast<int>(std::ceil(static_cast<float>(value))));
    };
    return {corner(box.min.x), corner(box.min.y), side(box.width()), side(box.height())};
}

bool contains(const Roi& roi, const Vertex& point) {
    if (has_two_corners(roi.shape)) {
        const Rect box = pixel_box(bounds_of(roi.outlines));
        const double x = 2 * (point.x - box.x) / box.width - 1;
        const double y = 2 * (point.y - box.y) / box.height - 1;
        return (roi.shape == RoiShape::oval ? std::hypot(x, y) : std::max(std::abs(x), std::abs(y))) <= 1;
    }
    bool inside = false;
    for (const Outline& outline : roi.outlines) {
        for (std::size_t i = 0; i < outline.size(); ++i) {
            const Vertex& a = outline[i];
            const Vertex& b = outline[(i + 1) % outline.size()];
            if ((a.y > point.y) == (b.y > point.y)) continue;
            if (point.x < a.x + (point.y - a.y) * (b.x - a.x) / (b.y - a.y)) inside = !inside;
        }
    }
    return inside;
}

Roi moved(Roi roi, double dx, double dy) {
    return with_mapped_points(std::move(roi), [&](const Vertex& at) { return Vertex{at.x + dx, at.y + dy}; });
}

Roi fitted(Roi roi, const Box& target) {
    const Box box = bounds_of(roi.outlines);
    const double x_scale = box.width() > 0 ? target.width() / box.width() : 1;
    const double y_scale = box.height() > 0 ? target.height() / box.height() : 1;
    return with_mapped_points(std::move(roi), [&](const Vertex& at) {
        return Vertex{target.min.x + (at.x - box.min.x) * x_scale,
                      target.min.y + (at.y - box.min.y) * y_scale};
    });
}

Roi regridded(Roi roi, const PixelGrid& from, const PixelGrid& to) {
    return with_mapped_points(std::move(roi), [&](const Vertex& at) {
        return Vertex{(at.x * from.bin + from.origin.x - to.origin.x) / to.bin,
                      (at.y * from.bin + from.origin.y - to.origin.y) / to.bin};
    });
}

}  // namespace ringscope
