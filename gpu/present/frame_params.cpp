#include "gpu/present/frame_params.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace ringscope::gpu {
namespace {

constexpr float float_infinity = std::numeric_limits<float>::infinity();

float float_at_least(double limit) {
    const auto nearest = static_cast<float>(limit);
    return nearest < limit ? std::nextafter(nearest, float_infinity) : nearest;
}

float float_at_most(double limit) {
    return -float_at_least(-limit);
}

kernels::WordScale word_scale(Range range, std::uint32_t bias, bool rounds) {
    const auto width = static_cast<std::int32_t>(range.hi - range.lo) + 1;
    return {static_cast<std::int32_t>(range.lo + bias), width, rounds ? width : 0,
            0.5F / static_cast<float>(width)};
}

/// `empty_index` is where the one value of a range with no width goes.
kernels::FloatScale float_scale(Range range, double steps, float offset, float empty_index) {
    const double reach = std::max(std::abs(range.lo), std::abs(range.hi));
    const double prescale = std::ldexp(1.0, -std::clamp(reach > 0 ? std::ilogb(reach) : 0, -126, 126));
    const double lo = range.lo * prescale;
    const double width = (range.hi - range.lo) * prescale;
    return {.prescale = static_cast<float>(prescale),
            .lo = static_cast<float>(lo),
            .lo_rest = static_cast<float>(lo - static_cast<float>(lo)),
            .gain = width > 0 ? static_cast<float>(steps / width) : 0.0F,
            .offset = width > 0 ? offset : empty_index,
            .first = float_at_least(range.lo),
            .last = float_at_most(range.hi)};
}

/// For the mean of `channels` values that add up to `sum`. Dividing last keeps a value on an edge exact.
std::size_t byte_index(double sum, double channels, Range range) {
    if (range.hi == range.lo) return sum > channels * range.lo ? 255 : 0;
    const double index = std::floor((sum - channels * range.lo) * 256 / (channels * (range.hi - range.lo)));
    return static_cast<std::size_t>(std::clamp(index, 0.0, 255.0));
}

}  // namespace

std::uint32_t bias_of(PixelType type) {
    return type == PixelType::int16 ? 0x8000 : 0;
}

kernels::FrameParams params_for(PixelType type, const Limits& limits) {
    kernels::FrameParams params{};
    params.result_bias = bias_of(type);
    params.threshold_lo = float_infinity;
    params.threshold_hi = -float_infinity;
    if (limits.threshold) {
        params.threshold_lo = float_at_least(limits.threshold->lo * channel_count(type) + params.result_bias);
        params.threshold_hi = float_at_most(limits.threshold->hi * channel_count(type) + params.result_bias);
    }
    if (type == PixelType::float32) {
        params.float_lut = float_scale(limits.lut, 255, 0.5F, 0);
        params.float_bins = float_scale(limits.histogram, 256, 0, 255);
    } else if (bytes_per_pixel(type) == 2) {
        params.word_lut = word_scale(limits.lut, params.result_bias, true);
        params.word_bins = word_scale(limits.histogram, params.result_bias, false);
    }
    return params;
}

std::uint32_t packed(Rgb colour) {
    return std::uint32_t{colour.r} | std::uint32_t{colour.g} << 8U | std::uint32_t{colour.b} << 16U;
}

Palette palette_for(PixelType type, const Limits& limits, const ColourMap& colours, bool by_mean) {
    Palette palette{};
    palette[kernels::palette_threshold] = packed(threshold_colour);
    palette[kernels::palette_nan] = packed(nan_colour);
    if (type == PixelType::rgb8 && !by_mean) {
        for (int value = 0; value < 256; ++value)
            palette[value] = colours[byte_index(value, 1, limits.lut)].r;
    } else if (type == PixelType::rgb8 || type == PixelType::mono8) {
        const int channels = channel_count(type);
        for (int sum = 0; sum <= 255 * channels; ++sum) {
            const bool tinted = limits.threshold && sum >= limits.threshold->lo * channels &&
                                sum <= limits.threshold->hi * channels;
            palette[sum] = packed(tinted ? threshold_colour : colours[byte_index(sum, channels, limits.lut)]);
        }
    } else {
        std::transform(colours.begin(), colours.end(), palette.begin(), packed);
    }
    return palette;
}

}  // namespace ringscope::gpu
