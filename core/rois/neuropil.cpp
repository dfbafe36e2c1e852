#include "core/rois/neuropil.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <opencv2/imgproc.hpp>

namespace ringscope {
namespace {

cv::Rect row_of_run(const PixelRun& run, Size image) {
    const auto width = static_cast<std::uint32_t>(image.width);
    return {static_cast<int>(run.first % width), static_cast<int>(run.first / width),
            static_cast<int>(run.count), 1};
}

RoiMask neuropil_ring(const RoiMask& mask, const cv::Mat1b& in_any_mask) {
    constexpr double gap = 2;
    if (mask.empty()) return {};
    const Size image{in_any_mask.cols, in_any_mask.rows};
    cv::Rect near;
    double area = 0;
    for (const PixelRun& run : mask) {
        near |= row_of_run(run, image);
        area += run.count;
    }
    const double reach = gap + 2 * std::sqrt(area / std::numbers::pi);
    const int margin = static_cast<int>(reach);
    near = (near - cv::Point(margin, margin) + cv::Size(2 * margin, 2 * margin)) &
           cv::Rect(0, 0, image.width, image.height);

    cv::Mat1b outside(near.size(), 1);
    for (const PixelRun& run : mask) outside(row_of_run(run, image) - near.tl()) = 0;
    cv::Mat1f distances;
    cv::distanceTransform(outside, distances, cv::DIST_L2, cv::DIST_MASK_PRECISE);

    RoiMask ring;
    for (int y = 0; y < near.height; ++y) {
        bool is_in_run = false;
        for (int x = 0; x < near.width; ++x) {
            // A squared distance is a whole number, which undoes the rounding to a float.
            const double squared = std::round(std::pow(double{distances(y, x)}, 2));
            const bool belongs =
                squared > gap * gap && squared <= reach * reach && in_any_mask(near.y + y, near.x + x) == 0;
            if (belongs && !is_in_run)
                ring.push_back({static_cast<std::uint32_t>((near.y + y) * image.width + near.x + x), 0});
            if (belongs) ++ring.back().count;
            is_in_run = belongs;
        }
    }
    return ring;
}

}  // namespace

std::vector<RoiMask> neuropil_rings(const std::vector<RoiMask>& masks, Size image) {
    cv::Mat1b in_any_mask = cv::Mat1b::zeros(image.height, image.width);
    for (const RoiMask& mask : masks) {
        for (const PixelRun& run : mask) std::fill_n(in_any_mask.data + run.first, run.count, 1);
    }
    std::vector<RoiMask> rings;
    rings.reserve(masks.size());
    for (const RoiMask& mask : masks) rings.push_back(neuropil_ring(mask, in_any_mask));
    return rings;
}

}  // namespace ringscope
