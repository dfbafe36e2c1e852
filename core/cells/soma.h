#pragma once

#include <array>

#include "core/cells/cell_images.h"

namespace ringscope::cells {

/// The edge of something bright, as seen along rays from its middle. So it has no holes, and a dark nucleus
/// lies inside it.
struct Soma {
    static constexpr std::size_t rays = 16;

    cv::Point2d centre;
    std::array<cv::Point2d, rays> edge{};
    double radius = 0;    ///< The mean over the rays, like the next.
    double contrast = 0;  ///< The fall in brightness at the edge.
    /// The fall in brightness along the weaker rays over that along all. It is near 1 for a cell, and near 0
    /// for a vessel, a neurite or a speck far below the diameter.
    double roundness = 0;

    /// Sets its pixels.
    void draw(cv::Mat1b& mask) const;
    /// Whether more than a sliver of it is set in `mask`.
    bool overlaps(const cv::Mat1b& mask) const;
};

/// The soma of about this diameter around `seed`. The first pixel of `image` lies at `origin`.
Soma grow_soma(const cv::Mat1f& image, cv::Point origin, cv::Point2d seed, double diameter);

}  // namespace ringscope::cells
