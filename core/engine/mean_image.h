#pragma once

#include <cstdint>
#include <stop_token>
#include <vector>

#include "core/frame/image.h"
#include "core/sources/source.h"

namespace ringscope {

/// A weighted mean of frames of one size, summed in double precision. rgb8 counts as its channels' mean.
class MeanImage {
public:
    /// Throws Error if the size differs from the first frame's.
    void add(const ImageView& frame, double weight = 1);
    std::int64_t frames() const { return frames_; }
    /// float32. Needs a frame.
    Image mean() const;

private:
    Size size_;
    std::vector<double> sums_;
    double weight_ = 0;
    std::int64_t frames_ = 0;
};

// Both throw Error, also when `stop` is requested.

/// The source's only frame, in its own type, or else the mean of all its frames.
Image mean_of_stack(Source& source, const std::stop_token& stop);

/// The mean of frames `first` to `last` as they are after a running average of `average` frames.
Image mean_of_frames(Source& source, std::int64_t first, std::int64_t last, int average,
                     const std::stop_token& stop);

}  // namespace ringscope
