#pragma once

#include <span>

#include "core/cells/soma.h"

namespace ringscope::cells {

/// Cells that never light up, and so show only in the mean image.
///
/// A place is described by its mean brightness on rings around it. The filter that best tells a cell's rings
/// from those of the surrounding tissue is Fisher's: the cell's profile, times the inverse of the rings'
/// covariance in that tissue. The profile is that of the cells already known, or else a disc's and a ring's.
class RestingCells {
public:
    /// Differences in `mean` below `resolution` are rounding.
    RestingCells(const cv::Mat1f& mean, double resolution, double diameter, std::span<const Soma> known);

    /// Whether there were enough known cells to take their profile.
    bool has_learned() const { return has_learned_; }
    /// Away from the known cells. Heights are in standard deviations of the filtered tissue nearby.
    std::vector<Seed> seeds(double least) const;
    Soma grow(cv::Point at) const { return grow_soma(smooth_, {}, at, diameter_); }

private:
    double diameter_;
    bool has_learned_;
    cv::Mat1f smooth_;
    cv::Mat1f heights_;
};

}  // namespace ringscope::cells
