#include "core/cells/soma.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <opencv2/imgproc.hpp>

namespace ringscope::cells {
namespace {

constexpr int ray_count = Soma::rays;
/// A ray is sampled this often in a diameter, and an edge is the fall over twice `edge_reach` samples.
constexpr int ray_samples = 24;
constexpr int edge_reach = 2;
constexpr int nearest_edge = 5;
constexpr int farthest_edge = 20;

cv::Point2d ray_direction(int ray) {
    const double angle = 2 * std::numbers::pi * ray / ray_count;
    return {std::cos(angle), std::sin(angle)};
}

/// Each row with half of its neighbours; the last row is next to the first.
cv::Mat1f smoothed_around(const cv::Mat1f& rays) {
    cv::Mat1f wrapped;
    cv::copyMakeBorder(rays, wrapped, 1, 1, 0, 0, cv::BORDER_WRAP);
    return (wrapped.rowRange(0, ray_count) + 2 * rays + wrapped.rowRange(2, ray_count + 2)) / 4;
}

/// How much the image falls outwards: a row for each ray, and a column for each sample from nearest_edge on.
cv::Mat1f falls_along_rays(const cv::Mat1f& image, cv::Point2d centre, double diameter) {
    constexpr int edges = farthest_edge - nearest_edge + 1;
    cv::Mat2f places(ray_count, edges + 2 * edge_reach);
    for (int ray = 0; ray < ray_count; ++ray) {
        const cv::Point2d step = ray_direction(ray) * (diameter / ray_samples);
        auto* row = places.ptr<cv::Point2f>(ray);
        for (int i = 0; i < places.cols; ++i) row[i] = centre + step * (i + nearest_edge - edge_reach);
    }
    cv::Mat1f values;
    cv::remap(image, values, places, {}, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    values = smoothed_around(values);
    return values.colRange(0, edges) - values.colRange(2 * edge_reach, values.cols);
}

struct RayEdge {
    int sample = 0;
    double fall = 0;
};

/// The largest fall, weighed by a Gaussian around the `expected` sample. With no fall it is that sample.
RayEdge steepest_edge(const float* falls, int expected, double leeway) {
    RayEdge best{expected, 0};
    for (int sample = nearest_edge; sample <= farthest_edge; ++sample) {
        const double off = (sample - expected) / leeway;
        const double fall = falls[sample - nearest_edge] * std::exp(-off * off / 2);
        if (fall > best.fall) best = {sample, fall};
    }
    return best;
}

Soma soma_around(const cv::Mat1f& image, cv::Point origin, cv::Point2d middle, double diameter) {
    const cv::Mat1f falls = falls_along_rays(image, middle - cv::Point2d(origin), diameter);
    cv::Mat1f mean_falls;
    cv::reduce(falls, mean_falls, 0, cv::REDUCE_AVG);
    const int usual = steepest_edge(mean_falls[0], ray_samples / 2, ray_samples / 4.0).sample;

    cv::Mat1f radii(ray_count, 1);
    std::array<double, Soma::rays> strengths{};
    double mean_strength = 0;
    for (int ray = 0; ray < ray_count; ++ray) {
        const RayEdge edge = steepest_edge(falls[ray], usual, ray_samples / 6.0);
        radii(ray) = static_cast<float>(edge.sample * diameter / ray_samples);
        strengths.at(ray) = edge.fall;
        mean_strength += edge.fall / ray_count;
    }
    radii = smoothed_around(radii);

    Soma soma{.centre = middle, .radius = cv::mean(radii)[0], .contrast = mean_strength};
    for (int ray = 0; ray < ray_count; ++ray) {
        const cv::Point2d reach = ray_direction(ray) * radii(ray);
        soma.edge.at(ray) = middle + reach;
        soma.centre += reach * (2.0 / ray_count);
    }
    std::ranges::sort(strengths);
    if (mean_strength > 0 && usual > nearest_edge)
        soma.roundness = strengths[Soma::rays / 4 - 1] / mean_strength;
    return soma;
}

}  // namespace

Soma grow_soma(const cv::Mat1f& image, cv::Point origin, cv::Point2d seed, double diameter) {
    Soma soma = soma_around(image, origin, seed, diameter);
    // The rays start again from the middle of what they found, unless that has left the seed behind.
    for (int round = 0; round < 2 && cv::norm(soma.centre - seed) < diameter / 2; ++round)
        soma = soma_around(image, origin, soma.centre, diameter);
    return soma;
}

void Soma::draw(cv::Mat1b& mask) const {
    const std::vector<std::vector<cv::Point>> polygon{{edge.begin(), edge.end()}};
    cv::fillPoly(mask, polygon, 255);
}

bool Soma::overlaps(const cv::Mat1b& mask) const {
    const auto is_set = [&](cv::Point at) {
        return at.inside({0, 0, mask.cols, mask.rows}) && mask(at) != 0;
    };
    const auto inner_is_set = [&](cv::Point2d point) { return is_set(centre + (point - centre) * 0.6); };
    return is_set(centre) || std::ranges::count_if(edge, inner_is_set) > ray_count / 4;
}

}  // namespace ringscope::cells
