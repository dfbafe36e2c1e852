#include "core/rois/roi_limits.h"

#include <fmt/format.h>

#include <cmath>

#include "core/base/error.h"
#include "core/rois/roi_geometry.h"

namespace ringscope {

void check_roi_count(std::size_t rois) {
    if (rois > max_rois) throw Error(fmt::format("there are more ROIs than the limit of {}", max_rois));
}

void check_roi_point(const Vertex& point) {
    if (std::abs(point.x) <= max_roi_coordinate && std::abs(point.y) <= max_roi_coordinate) return;
    throw Error(fmt::format("a point lies at ({:g}, {:g}), and the limit is {} pixels either way", point.x,
                            point.y, max_roi_coordinate));
}

void check_roi_point_count(std::size_t points) {
    if (points <= max_roi_vertices) return;
    throw Error(fmt::format("the outlines have more points than the limit of {}", max_roi_vertices));
}

void RoiBudget::add(const Roi& roi) {
    check_roi_count(++rois_);
    if (roi.name.size() > max_roi_name_bytes) {
        throw Error(fmt::format("a name is longer than the limit of {} bytes", max_roi_name_bytes));
    }
    if (roi.shape != RoiShape::composite && roi.outlines.size() != 1) {
        throw Error("only a composite can have other than one outline");
    }
    if (has_two_corners(roi.shape) && roi.outlines.front().size() != 2) {
        throw Error("a rectangle or an oval needs two corners");
    }
    for (const Outline& outline : roi.outlines) {
        vertices_ += outline.size();
        for (std::size_t i = 0; i < outline.size(); ++i) {
            const Vertex& from = outline[i];
            const Vertex& to = outline[(i + 1) % outline.size()];
            check_roi_point(from);
            length_ += std::hypot(to.x - from.x, to.y - from.y);
        }
    }
    check_roi_point_count(vertices_);
    if (length_ > max_roi_outline_length) {
        throw Error(
            fmt::format("the outlines are longer than the limit of {} pixels", max_roi_outline_length));
    }
}

void check_rois(std::span<const Roi> rois) {
    try {
        RoiBudget budget;
        for (const Roi& roi : rois) budget.add(roi);
    } catch (const Error& cause) {
        throw Error(fmt::format("Cannot use these ROIs: {}.", cause.what()));
    }
}

}  // namespace ringscope
