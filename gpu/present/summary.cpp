#include "gpu/present/summary.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "gpu/present/frame_params.h"

namespace ringscope::gpu {
namespace {

bool has_moments(PixelType type) {
    return type != PixelType::mono8 && type != PixelType::rgb8;
}

/// Sums of whole numbers, which are exact until the last division.
struct ExactSums {
    std::uint64_t count = 0;
    std::uint64_t sum = 0;
    std::uint64_t squares = 0;
    double min = std::numeric_limits<double>::infinity();
    double max = 0;

    void add(const kernels::Moments& part) {
        if (part.count == 0) return;
        count += part.count;
        sum += part.sum;
        squares += part.squares;
        min = std::min<double>(min, part.min);
        max = std::max<double>(max, part.max);
    }

    Statistics statistics(double bias) const {
        const auto n = static_cast<double>(count);
        const auto spread = static_cast<double>(__uint128_t{count} * squares - __uint128_t{sum} * sum);
        return {min - bias, max - bias, (static_cast<double>(sum) - bias * n) / n,
                count > 1 ? std::sqrt(spread / (n * (n - 1))) : 0};
    }
};

Statistics statistics_of_bins(const Histogram& histogram) {
    ExactSums sums;
    for (std::uint64_t value = 0; value < histogram.bins.size(); ++value) {
        const std::uint32_t count = histogram.bins[value];
        sums.add({count * value, count * value * value, count, static_cast<float>(value),
                  static_cast<float>(value)});
    }
    return sums.statistics(0);
}

Statistics statistics_of_words(std::span<const kernels::Moments> parts, PixelType type) {
    ExactSums sums;
    for (const kernels::Moments& part : parts) sums.add(part);
    return sums.statistics(bias_of(type));
}

Statistics statistics_of_floats(std::span<const kernels::Moments> parts, std::size_t pixels) {
    Statistics statistics;
    double count = 0;
    double sum = 0;
    for (const kernels::Moments& part : parts) {
        if (part.count == 0) continue;
        count += part.count;
        sum += double{part.mean} * part.count;
        statistics.min = std::min<double>(statistics.min.value_or(part.min), part.min);
        statistics.max = std::max<double>(statistics.max.value_or(part.max), part.max);
    }
    statistics.not_finite = static_cast<std::uint32_t>(static_cast<double>(pixels) - count);
    if (count == 0) return statistics;

    const double mean = sum / count;
    double squares = 0;
    for (const kernels::Moments& part : parts) {
        if (part.count == 0) continue;
        squares +=
            part.count * (double{part.deviation} * part.deviation + (part.mean - mean) * (part.mean - mean));
    }
    statistics.mean = mean;
    statistics.std = count > 1 ? std::sqrt(squares / (count - 1)) : 0;
    return statistics;
}

Histogram histogram_of(std::span<const std::uint32_t, kernels::bin_count> bins, Range range) {
    Histogram histogram{
        range, {}, bins[kernels::bin_below], bins[kernels::bin_above], bins[kernels::bin_nan]};
    std::copy_n(bins.begin(), histogram.bins.size(), histogram.bins.begin());
    return histogram;
}

std::uint32_t pixels_within(const Histogram& bytes, Range range) {
    std::uint32_t pixels = 0;
    for (int value = 0; value < 256; ++value)
        pixels += value >= range.lo && value <= range.hi ? bytes.bins[value] : 0;
    return pixels;
}

}  // namespace

std::size_t summary_bytes(PixelType result, std::size_t groups) {
    return sizeof(kernels::Counts) + (has_moments(result) ? groups * sizeof(kernels::Moments) : 0);
}

void decode_summary(std::span<const std::byte> summary, PixelType raw, const Limits& limits,
                    Measurements& into) {
    const auto& counts = *reinterpret_cast<const kernels::Counts*>(summary.data());
    const std::span parts(reinterpret_cast<const kernels::Moments*>(summary.data() + sizeof counts),
                          (summary.size() - sizeof counts) / sizeof(kernels::Moments));
    const PixelType type = into.format.pixel.type;
    for (int c = 0; c < channel_count(type); ++c) {
        auto& [statistics, histogram] = into.channels.emplace_back();
        histogram = histogram_of(counts.bins[c], limits.histogram);
        statistics = type == PixelType::float32 ? statistics_of_floats(parts, into.format.size.pixels())
                     : has_moments(type)        ? statistics_of_words(parts, type)
                                                : statistics_of_bins(histogram);
        if (raw == PixelType::float32) continue;
        statistics.saturated = type == PixelType::rgb8
                                   ? counts.saturated[c]
                                   : counts.saturated[0] + counts.saturated[1] + counts.saturated[2];
    }
    into.range = limits.lut;
    into.threshold = limits.threshold;
    into.threshold_pixels = type == PixelType::mono8 && limits.threshold
                                ? pixels_within(into.channels[0].histogram, *limits.threshold)
                                : counts.in_threshold;
    into.repeated = counts.differs == 0;
}

}  // namespace ringscope::gpu
