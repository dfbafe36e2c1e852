#pragma once

#include "app/bench/bench.h"

namespace ringscope::bench {

/// The standard job with OpenCV, as a careful user would write it: one whole-frame call for each step,
/// default threads, every buffer reused, and 8-bit statistics taken from the histogram.
struct Baselines {
    double mat_ms = 0;
    std::optional<double> umat_ms;  ///< Empty if OpenCV cannot use this device.
    double strips_ms = 0;           ///< The Mat calls on strips of rows, in parallel.
    std::string mismatch;           ///< Which of them gave other results than `ours`; empty if none.
};

/// `ours` is the pipeline's result, with its picture on the host, for frames[1] after frames[0].
Baselines measure_baselines(const Rig& rig, const Job& job, const std::vector<Image>& frames,
                            const FrameResult& ours);

/// cv::threshold to min(v, limit).
double opencv_threshold_ms(const Rig& rig, const Image& image, int limit);

}  // namespace ringscope::bench
