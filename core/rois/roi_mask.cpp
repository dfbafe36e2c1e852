#include "core/rois/roi_mask.h"

#include <algorithm>
#include <cmath>

#include "core/rois/roi_geometry.h"
#include "core/rois/roi_limits.h"

namespace ringscope {
namespace {

/// Adds the part of columns [left, right) of `row` that lies in the image.
void add_mask_run(RoiMask& mask, Size image, int row, int left, int right) {
    left = std::max(left, 0);
    right = std::min(right, image.width);
    if (left >= right) return;
    const auto first = static_cast<std::uint32_t>(row * image.width + left);
    const auto count = static_cast<std::uint32_t>(right - left);
    if (left > 0 && !mask.empty() && mask.back().first + mask.back().count == first) {
        mask.back().count += count;
    } else {
        mask.push_back({first, count});
    }
}

/// How many pixels at each end of a row of the oval's box have their centre outside the oval.
int oval_inset(Size box, int row) {
    const auto share = [](int index, int extent) {
        const double radius = extent / 2.0;
        const double distance = index + 0.5 - radius;
        return distance * distance / (radius * radius);
    };
    const double row_share = share(row, box.height);
    int outside = 0;
    for (int inside = (box.width + 1) / 2; outside < inside;) {
        const int column = (outside + inside) / 2;
        if (share(column, box.width) + row_share <= 1) {
            inside = column;
        } else {
            outside = column + 1;
        }
    }
    return outside;
}

RoiMask boxed_mask(const Roi& roi, Size image) {
    const Rect box = pixel_box(bounds_of(roi.outlines));
    RoiMask mask;
    for (int row = std::max(box.y, 0); row < std::min(box.y + box.height, image.height); ++row) {
        const int inset = roi.shape == RoiShape::oval ? oval_inset(box.size(), row - box.y) : 0;
        add_mask_run(mask, image, row, box.x + inset, box.x + box.width - inset);
    }
    return mask;
}

/// ImageJ keeps points as single-precision distances from the top left corner of a polygon, or from that of
/// a composite's first pixel. The rounding decides pixels whose centre lies on an edge.
std::vector<Outline> in_imagej_precision(const Roi& roi) {
    const bool composite = roi.shape == RoiShape::composite;
    const auto rounded = [&](double value, double lowest) {
        const float base = composite ? std::floor(static_cast<float>(lowest)) : static_cast<float>(lowest);
        // The points of a flattened curve have been rounded so already, and are finer than their own floats.
        if (composite && static_cast<float>(value - base) == value - base) return value;
        return double{static_cast<float>(value) - base} + base;
    };
    const Vertex corner = bounds_of(roi.outlines).min;
    std::vector<Outline> outlines = roi.outlines;
    for (Outline& outline : outlines) {
        for (Vertex& point : outline) point = {rounded(point.x, corner.x), rounded(point.y, corner.y)};
    }
    return outlines;
}

/// Adds, for each row of the image whose middle the edge crosses, the first pixel to the right of it.
void add_edge_crossings(std::vector<Point>& crossings, Vertex upper, Vertex lower, Size image) {
    if (upper.y > lower.y) std::swap(upper, lower);
    const auto next_centre = [](double value, int limit) {
        return static_cast<int>(std::clamp<double>(std::floor(value + 0.5), 0, limit));
    };
    const int end_row = next_centre(lower.y, image.height);
    for (int row = next_centre(upper.y, image.height); row < end_row; ++row) {
        const double x = upper.x + (row + 0.5 - upper.y) * ((lower.x - upper.x) / (lower.y - upper.y));
        // A centre exactly on an edge counts as left of it, as in ImageJ.
        crossings.push_back({next_centre(x + 1e-8, image.width), row});
    }
}

RoiMask even_odd_mask(const std::vector<Outline>& outlines, Size image) {
    std::vector<Point> crossings;
    for (const Outline& outline : outlines) {
        for (std::size_t i = 0; i < outline.size(); ++i) {
            add_edge_crossings(crossings, outline[i], outline[(i + 1) % outline.size()], image);
        }
    }
    std::sort(crossings.begin(), crossings.end(),
              [](const Point& a, const Point& b) { return a.y != b.y ? a.y < b.y : a.x < b.x; });
    RoiMask mask;
    for (std::size_t i = 0; i + 1 < crossings.size(); i += 2) {
        add_mask_run(mask, image, crossings[i].y, crossings[i].x, crossings[i + 1].x);
    }
    return mask;
}

}  // namespace

RoiMask mask_of(const Roi& roi, Size image) {
    check_rois({&roi, 1});
    if (has_two_corners(roi.shape)) return boxed_mask(roi, image);
    return even_odd_mask(in_imagej_precision(roi), image);
}

}  // namespace ringscope
