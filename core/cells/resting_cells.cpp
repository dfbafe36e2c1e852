#include "core/cells/resting_cells.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace ringscope::cells {
namespace {

constexpr std::size_t fewest_cells_for_profile = 4;

/// Kernels that take the mean on concentric rings, out to about a diameter.
struct RingKernels {
    explicit RingKernels(double diameter) : spacing(std::max(diameter / 10, 1.0)) {
        const int count = cvRound(diameter / spacing);
        const int reach = cvCeil(count * spacing);
        for (int ring = 0; ring < count; ++ring) {
            cv::Mat1f kernel(2 * reach + 1, 2 * reach + 1);
            for (int y = 0; y < kernel.rows; ++y) {
                for (int x = 0; x < kernel.cols; ++x) {
                    const double off = std::abs(std::hypot(x - reach, y - reach) / spacing - ring);
                    kernel(y, x) = static_cast<float>(std::max(1 - off, 0.0));
                }
            }
            each.emplace_back(kernel / cv::sum(kernel)[0]);
        }
    }

    int count() const { return static_cast<int>(each.size()); }
    cv::Mat1f weighted(const cv::Mat1d& weights) const {
        cv::Mat1f sum(each.front().size(), 0.0F);
        for (int ring = 0; ring < count(); ++ring) sum += each[ring] * weights(ring);
        return sum;
    }

    double spacing;
    std::vector<cv::Mat1f> each;
};

cv::Mat1f filtered_with(const cv::Mat1f& image, const cv::Mat1f& kernel) {
    cv::Mat1f result;
    cv::filter2D(image, result, -1, kernel);
    return result;
}

cv::Mat1b widened_by(const cv::Mat1b& mask, double reach) {
    const int side = 2 * cvRound(reach) + 1;
    cv::Mat1b wider;
    cv::dilate(mask, wider, cv::getStructuringElement(cv::MORPH_ELLIPSE, {side, side}));
    return wider;
}

/// The diagonal is raised a little, so that the filter does not rest on fine detail in which cells differ.
cv::Mat1d ring_covariance(const std::vector<cv::Mat1f>& rings, const cv::Mat1b& tissue) {
    const auto count = static_cast<int>(rings.size());
    cv::Mat1d covariance(count, count);
    for (int a = 0; a < count; ++a) {
        for (int b = 0; b <= a; ++b)
            covariance(a, b) = covariance(b, a) = cv::mean(rings[a].mul(rings[b]), tissue)[0];
    }
    return covariance + cv::Mat1d::eye(count, count) * (0.02 * cv::trace(covariance)[0] / count + 1e-12);
}

cv::Mat1d profile_of_known(const std::vector<cv::Mat1f>& rings, std::span<const Soma> known) {
    cv::Mat1d sum(static_cast<int>(rings.size()), 1, 0.0);
    for (const Soma& soma : known) {
        const cv::Point at = soma.centre;
        if (!at.inside({{}, rings.front().size()})) continue;
        cv::Mat1d profile(sum.size());
        for (int ring = 0; ring < sum.rows; ++ring) profile(ring) = rings[ring](at);
        cv::normalize(profile, profile);
        sum += profile;
    }
    return sum;
}

/// A soft disc whose middle is darker by the fraction `nucleus`.
cv::Mat1d drawn_profile(const RingKernels& kernels, double diameter, double nucleus) {
    const auto disc = [](double radius, double edge) { return 1 / (1 + std::exp((radius - edge) / 0.06)); };
    cv::Mat1d profile(kernels.count(), 1);
    for (int ring = 0; ring < profile.rows; ++ring) {
        const double radius = ring * kernels.spacing / diameter;
        profile(ring) = disc(radius, 0.5) - nucleus * disc(radius, 0.27);
    }
    return profile;
}

/// The image less its background, in units of `resolution`. A dark vessel would make the tissue beside it
/// look bright, so it is filled in.
cv::Mat1f tissue_contrast(const cv::Mat1f& mean, double resolution, double diameter,
                          const cv::Mat1b& tissue) {
    cv::Mat1f contrast = (mean - cv::mean(mean)[0]) / resolution;
    contrast -= blurred_within(contrast, tissue, diameter);
    contrast -= median_within(contrast, tissue);
    return cv::max(contrast, -2.2 * median_within(cv::abs(contrast), tissue));
}

}  // namespace

RestingCells::RestingCells(const cv::Mat1f& mean, double resolution, double diameter,
                           std::span<const Soma> known)
    : diameter_(diameter),
      has_learned_(known.size() >= fewest_cells_for_profile),
      heights_(mean.size(), 0.0F) {
    cv::Mat1b cells(mean.size(), 0);
    for (const Soma& soma : known) soma.draw(cells);
    const cv::Mat1b halos = widened_by(cells, diameter / 4);
    const cv::Mat1b tissue = ~widened_by(cells, diameter / 2);
    cv::Mat1f contrast = tissue_contrast(mean, resolution, diameter, ~halos);
    smooth_ = blurred(contrast, diameter / 12);

    const RingKernels kernels(diameter);
    std::vector<cv::Mat1f> rings;
    rings.reserve(kernels.each.size());
    for (const cv::Mat1f& kernel : kernels.each) rings.push_back(filtered_with(contrast, kernel));
    const cv::Mat1d inverse = ring_covariance(rings, tissue).inv(cv::DECOMP_SVD);
    const std::vector<cv::Mat1d> profiles =
        has_learned_ ? std::vector<cv::Mat1d>{profile_of_known(rings, known)}
                     : std::vector<cv::Mat1d>{drawn_profile(kernels, diameter, 0),
                                              drawn_profile(kernels, diameter, 0.8)};

    contrast.setTo(0, halos);
    for (const cv::Mat1d& profile : profiles) {
        cv::Mat1d weights = inverse * profile;
        cv::normalize(weights, weights);
        cv::Mat1f response = filtered_with(contrast, kernels.weighted(weights));
        response -= median_within(response, tissue);
        // A normal distribution's standard deviation is 1.25 times its mean distance from the middle.
        const cv::Mat1f spread = 1.25 * blurred_within(cv::abs(response), tissue, 3 * diameter);
        response = response / cv::max(spread, 1.0);
        response.copyTo(heights_, response > heights_);
    }
    heights_.setTo(0, halos);
}

std::vector<Seed> RestingCells::seeds(double least) const {
    cv::Mat1f peaks(heights_.size(), 0.0F);
    heights_.copyTo(peaks, heights_ >= highest_nearby(heights_, diameter_ / 2));
    std::vector<Seed> seeds = seeds_in(peaks, least);
    // At the image's edge the filter sees the tissue mirrored, and so half as much of it.
    const int margin = cvRound(diameter_ / 2);
    const cv::Rect inner(margin, margin, peaks.cols - 2 * margin, peaks.rows - 2 * margin);
    std::erase_if(seeds, [&](const Seed& seed) { return !inner.contains(seed.at); });
    return seeds;
}

}  // namespace ringscope::cells
