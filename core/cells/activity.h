#pragma once

#include "core/cells/soma.h"
#include "core/cells/stretches.h"

namespace ringscope::cells {

/// Where and when something of a cell's size lights up.
///
/// Each pixel loses its mean and its linear trend, which is bleaching. Each stretch is then band-passed
/// around the diameter, which removes glow and flicker, summed over the length of a transient, and divided by
/// the noise nearby. So heights are in standard deviations, whatever the camera.
class Activity {
public:
    /// The stretches are averaged over blocks of `shrink` pixels each way, and `diameter` is in those blocks.
    Activity(const Stretches& movie, int shrink, double diameter, double transient_frames);

    /// Of the whole movie. Pixels that mostly have no value take that of their surroundings.
    const cv::Mat1f& mean() const { return mean_; }
    /// False if there are too few stretches to tell a transient from noise. There are then no seeds.
    bool has_time() const { return !heights_.empty(); }
    /// Whether the movie has any value that differs from the rest.
    bool has_features() const { return has_features_; }
    /// Differences below this are rounding.
    double resolution() const { return resolution_; }

    /// The places that stand above all around them at some time, by at least `least`.
    std::vector<Seed> seeds(double least) const;
    double greatest_height(cv::Point at) const;
    /// What lights up together with this place.
    Soma grow(cv::Point at) const;

private:
    struct Stretch {
        cv::Mat1f mean;
        double frames = 0;
        double time = 0;  ///< From the middle of the movie, in frames.
    };

    void find_mean();
    void find_trend();
    void find_heights();
    cv::Mat1f noise() const;
    cv::Mat1f residual(const Stretch& stretch, cv::Rect window) const;

    Stretches movie_;  ///< Owns the memory of `stretches_`, unless they are shrunk.
    double diameter_;
    std::vector<Stretch> stretches_;
    std::size_t span_ = 1;  ///< How many stretches a transient lasts.
    cv::Mat1f mean_;
    cv::Mat1b unknown_;  ///< Where `mean_` was filled in.
    cv::Mat1f trend_;
    std::vector<cv::Mat1f> heights_;  ///< For the span that begins with each stretch.
    double resolution_ = 0;
    bool has_features_ = false;
};

}  // namespace ringscope::cells
