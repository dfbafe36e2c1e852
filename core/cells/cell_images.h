#pragma once

#include <opencv2/core.hpp>
#include <vector>

#include "core/frame/image.h"

// Image arithmetic for the parts of the cell finder. In this namespace a pixel's centre has whole
// coordinates, and lengths are in pixels of the image at hand.

namespace ringscope::cells {

/// It shares the float image's memory.
cv::Mat1f as_mat(const Image& image);
cv::Mat1b finite_in(const cv::Mat1f& image);

/// A Gaussian. A wide one is taken on a smaller image, which is much quicker and nearly the same.
cv::Mat1f blurred(const cv::Mat1f& image, double sigma);
/// The same, of the pixels that `mask` marks. Far from all of them it is the plain blur.
cv::Mat1f blurred_within(const cv::Mat1f& image, const cv::Mat1b& mask, double sigma);
/// The largest value within `reach` along each axis.
cv::Mat1f highest_nearby(const cv::Mat1f& image, double reach);
double median_within(const cv::Mat1f& image, const cv::Mat1b& mask);

struct Seed {
    cv::Point at;
    double height = 0;
};

/// The pixels above `least`, highest first.
std::vector<Seed> seeds_in(const cv::Mat1f& peaks, double least);

}  // namespace ringscope::cells
