#pragma once

#include <array>
#include <cstdint>
#include <string_view>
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

/// The KIND of `--projection`, by ProjectionKind.
constexpr std::array<std::string_view, 5> projection_names{"mean", "max", "std", "correlation", "input-mean"};

constexpr std::string_view name_of(ProjectionKind kind) {
    return projection_names.at(static_cast<std::size_t>(kind));
}

/// What the results of many frames come to at each pixel, with NaN skipped. rgb8 counts as its channels'
/// mean.
struct Projections {
    /// By ProjectionKind: float32, of the result's size. Those that were not asked for are empty.
    using Images = std::array<Image, projection_names.size()>;

    std::int64_t frames = 0;
    std::vector<Images> channels;  ///< One, or one for each channel of a merge.
    std::int64_t first_frame = 0;
    std::int64_t last_frame = 0;

    const Image& of(ProjectionKind kind, std::size_t channel = 0) const {
        return channels.at(channel).at(static_cast<std::size_t>(kind));
    }
};

}  // namespace ringscope
