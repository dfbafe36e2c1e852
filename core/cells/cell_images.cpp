#include "core/cells/cell_images.h"

#include <algorithm>
#include <limits>
#include <opencv2/imgproc.hpp>

namespace ringscope::cells {

cv::Mat1f as_mat(const Image& image) {
    const Size size = image.format.size;
    return {size.height, size.width, const_cast<float*>(image.view().samples<float>().data())};
}

cv::Mat1b finite_in(const cv::Mat1f& image) {
    return cv::abs(image) < std::numeric_limits<float>::max();
}

cv::Mat1f blurred(const cv::Mat1f& image, double sigma) {
    const int shrink = std::min({static_cast<int>(sigma / 2), image.cols, image.rows});
    cv::Mat1f result;
    if (shrink < 2) {
        cv::GaussianBlur(image, result, {}, sigma);
        return result;
    }
    cv::Mat1f small;
    cv::resize(image, small, image.size() / shrink, 0, 0, cv::INTER_AREA);
    cv::GaussianBlur(small, small, {}, sigma / shrink, 0, cv::BORDER_REFLECT);
    cv::resize(small, result, image.size(), 0, 0, cv::INTER_CUBIC);
    return result;
}

cv::Mat1f blurred_within(const cv::Mat1f& image, const cv::Mat1b& mask, double sigma) {
    cv::Mat1f weights(image.size(), 0.01F);
    weights.setTo(1, mask);
    return blurred(image.mul(weights), sigma) / cv::max(blurred(weights, sigma), 0.005);
}

cv::Mat1f highest_nearby(const cv::Mat1f& image, double reach) {
    const int side = 2 * std::max(1, cvRound(reach)) + 1;
    cv::Mat1f highest;
    cv::dilate(image, highest, cv::Mat1b::ones(side, side));
    return highest;
}

double median_within(const cv::Mat1f& image, const cv::Mat1b& mask) {
    std::vector<float> values;
    for (int y = 0; y < image.rows; ++y) {
        for (int x = y % 2; x < image.cols; x += 2) {
            if (mask(y, x) != 0) values.push_back(image(y, x));
        }
    }
    if (values.empty()) return 0;
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

std::vector<Seed> seeds_in(const cv::Mat1f& peaks, double least) {
    std::vector<cv::Point> places;
    cv::findNonZero(peaks > least, places);
    std::vector<Seed> seeds;
    seeds.reserve(places.size());
    for (const cv::Point at : places) seeds.push_back({at, peaks(at)});
    std::stable_sort(seeds.begin(), seeds.end(),
                     [](const Seed& a, const Seed& b) { return a.height > b.height; });
    return seeds;
}

}  // namespace ringscope::cells
