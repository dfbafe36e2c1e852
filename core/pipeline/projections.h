#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/frame/image.h"

namespace ringscope {

enum class ProjectionKind : std::uint8_t {
    mean,
    max,
    std,
    correlation,
    input_mean,  ///< The mean of what the operation took in, which shows the tissue whatever the operation.
};

/// What the results of many frames come to at each pixel, with NaN skipped.
struct Projections {
    using Images = std::array<Image, 5>;  ///< By ProjectionKind: float32, of the result's size.

    std::int64_t frames = 0;
    std::vector<Images> channels;  ///< One, or one for each channel of a merge.

    const Image& of(ProjectionKind kind, std::size_t channel = 0) const {
        return channels.at(channel).at(static_cast<std::size_t>(kind));
    }
};

}  // namespace ringscope
