#pragma once

#include "app/bench/bench.h"

namespace ringscope::bench {

/// What the hardware allows for a frame, with no work done on it.
struct Limit {
    double ms =
        0;  ///< The fastest bare upload of the input plus the fastest bare download of 3 bytes a pixel.
    double fps = 0;  ///< With both running at once.
};

/// On shared memory both are one streaming pass over those bytes.
Limit measure_limit(const Rig& rig, const FrameFormat& format);

}  // namespace ringscope::bench
