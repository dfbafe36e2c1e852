#include "core/cells/activity.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <opencv2/imgproc.hpp>

namespace ringscope::cells {
namespace {

constexpr std::size_t fewest_stretches_for_activity = 8;

cv::Mat1f shrunk_by(const cv::Mat1f& image, int shrink) {
    if (shrink == 1) return image;
    const cv::Size size = image.size() / shrink;
    cv::Mat1f small;
    cv::resize(image(cv::Rect({}, size * shrink)), small, size, 0, 0, cv::INTER_AREA);
    return small;
}

}  // namespace

Activity::Activity(const Stretches& movie, int shrink, double diameter, double transient_frames)
    : movie_(movie), diameter_(diameter) {
    const auto total = static_cast<double>(movie.frames());
    double start = -total / 2;
    for (const Stretches::Stretch& stretch : movie_.all()) {
        const auto frames = static_cast<double>(stretch.frames);
        stretches_.push_back({shrunk_by(as_mat(*stretch.mean), shrink), frames, start + frames / 2});
        start += frames;
    }
    find_mean();
    if (!has_features_ || stretches_.size() < fewest_stretches_for_activity) return;
    const auto count = static_cast<double>(stretches_.size());
    span_ =
        static_cast<std::size_t>(std::clamp(std::round(transient_frames * count / total), 1.0, count / 8));
    find_trend();
    find_heights();
}

void Activity::find_mean() {
    const cv::Size size = stretches_.front().mean.size();
    cv::Mat1d sum(size, 0.0);
    cv::Mat1d frames(size, 0.0);
    for (const Stretch& stretch : stretches_) {
        const cv::Mat1b finite = finite_in(stretch.mean);
        if (cv::countNonZero(finite) == 0) continue;
        cv::add(sum, cv::Mat1d(stretch.mean) * stretch.frames, sum, finite);
        cv::add(frames, stretch.frames, frames, finite);
        Range range;
        cv::minMaxLoc(stretch.mean, &range.lo, &range.hi, nullptr, nullptr, finite);
        const double resolution = 1e-5 * std::max(-range.lo, range.hi);
        resolution_ = std::max(resolution_, resolution);
        has_features_ = has_features_ || range.hi - range.lo > resolution;
    }
    double most_frames = 0;
    cv::minMaxLoc(frames, nullptr, &most_frames);
    unknown_ = frames <= most_frames / 2;
    cv::Mat1d(sum / cv::max(frames, 1.0)).convertTo(mean_, CV_32F);
    mean_.setTo(cv::mean(mean_, ~unknown_), unknown_);
    blurred_within(mean_, ~unknown_, diameter_ / 2).copyTo(mean_, unknown_);
}

void Activity::find_trend() {
    trend_ = cv::Mat1f(mean_.size(), 0.0F);
    double squares = 0;
    for (const Stretch& stretch : stretches_) squares += stretch.frames * stretch.time * stretch.time;
    cv::Mat1f slope(mean_.size(), 0.0F);
    for (const Stretch& stretch : stretches_)
        slope += residual(stretch, {{}, mean_.size()}) * (stretch.frames * stretch.time / squares);
    trend_ = slope;
}

cv::Mat1f Activity::residual(const Stretch& stretch, cv::Rect window) const {
    cv::Mat1f rest = stretch.mean(window) - mean_(window);
    cv::scaleAdd(trend_(window), -stretch.time, rest, rest);
    rest.setTo(0, ~finite_in(rest) | unknown_(window));
    return rest;
}

void Activity::find_heights() {
    for (const Stretch& stretch : stretches_) {
        const cv::Mat1f rest = residual(stretch, {{}, mean_.size()});
        heights_.emplace_back((blurred(rest, diameter_ / 4) - blurred(rest, diameter_ * 0.75)) *
                              stretch.frames);
    }
    const std::size_t spans = stretches_.size() - span_ + 1;
    for (std::size_t first = 0; first < spans; ++first) {
        double frames = stretches_[first].frames;
        for (std::size_t later = first + 1; later < first + span_; ++later) {
            heights_[first] += heights_[later];
            frames += stretches_[later].frames;
        }
        heights_[first] /= std::sqrt(frames);
    }
    heights_.resize(spans);
    const cv::Mat1f unit = noise();
    for (cv::Mat1f& height : heights_) cv::divide(height, unit, height);
}

// From the steps between one span and the next. Transients are kept out of it twice: large steps are clipped,
// and each place takes the quietest pixel within a cell's reach.
cv::Mat1f Activity::noise() const {
    const auto mean_step = [&](const cv::Mat1f& limit) {
        cv::Mat1f sum(mean_.size(), 0.0F);
        cv::Mat step;
        for (std::size_t i = span_; i < heights_.size(); ++i) {
            cv::absdiff(heights_[i], heights_[i - span_], step);
            if (!limit.empty()) cv::min(step, cv::Mat(limit), step);
            sum += step;
        }
        return cv::Mat1f(sum / static_cast<double>(heights_.size() - span_));
    };
    cv::Mat1f steps = mean_step(2 * mean_step({}));
    steps.setTo(cv::mean(steps, ~unknown_), unknown_);
    const cv::Mat1f quietest = -highest_nearby(-blurred(steps, diameter_ / 4), diameter_ / 2);
    // In white noise this is about the standard deviation of the heights.
    cv::Mat1f unit = blurred(quietest, diameter_) * 1.1;
    // Where there is no noise, as in a drawn or clipped image, the least ripple would stand out.
    const double least = std::max(resolution_, cv::mean(steps)[0] / 4);
    return cv::max(unit, least);
}

std::vector<Seed> Activity::seeds(double least) const {
    cv::Mat1f peaks(mean_.size(), 0.0F);
    for (const cv::Mat1f& height : heights_)
        height.copyTo(peaks, (height >= highest_nearby(height, diameter_ / 3)) & (height > peaks));
    // A peak wanders by a pixel from one span to the next.
    peaks.setTo(0, peaks < highest_nearby(peaks, diameter_ / 6));
    return seeds_in(peaks, least);
}

double Activity::greatest_height(cv::Point at) const {
    double greatest = 0;
    for (const cv::Mat1f& height : heights_) greatest = std::max<double>(greatest, height(at));
    return greatest;
}

Soma Activity::grow(cv::Point at) const {
    const double least = greatest_height(at) / 3;
    std::vector<double> weights(stretches_.size());
    for (std::size_t first = 0; first < heights_.size(); ++first) {
        const double height = heights_[first](at);
        for (std::size_t i = first; height > least && i < first + span_; ++i)
            weights[i] += height * height * stretches_[i].frames;
    }
    const int reach = cvCeil(1.5 * diameter_);
    const cv::Rect window =
        cv::Rect(at.x - reach, at.y - reach, 2 * reach + 1, 2 * reach + 1) & cv::Rect({}, mean_.size());
    cv::Mat1f footprint(window.size(), 0.0F);
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (std::size_t i = 0; i < stretches_.size(); ++i) {
        if (weights[i] > 0)
            cv::scaleAdd(residual(stretches_[i], window), weights[i] / total, footprint, footprint);
    }
    return grow_soma(blurred(footprint, diameter_ / 12), window.tl(), at, diameter_);
}

}  // namespace ringscope::cells
