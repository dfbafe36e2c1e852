#include <algorithm>
#include <cmath>

#include "tests/gpu/reference.h"

namespace ringscope::test {
namespace {

/// A float on an edge may fall on either side: this much of a step is allowed.
constexpr double edge_slack = 1e-3;

int clamped_index(double position) {
    return static_cast<int>(std::clamp(std::floor(position), 0.0, 255.0));
}

/// `value` is the sum of `channels` values, whose mean is to be shown.
int lut_index(double value, int channels, PixelType type, Range range, double nudge) {
    const double above = value - channels * range.lo;
    const double width = channels * (range.hi - range.lo);
    if (width == 0) return above > 0 ? 255 : 0;
    if (type == PixelType::float32) return clamped_index(above * 255 / width + 0.5 + nudge);
    if (bytes_per_pixel(type) == 2) return clamped_index(above * 256 / (width + 1) + 0.5);
    return clamped_index(above * 256 / width);
}

Rgb expected_colour(std::span<const double> pixel, const Measurements& measured, const ColourMap& table,
                    bool is_grey, double nudge) {
    const int channels = static_cast<int>(pixel.size());
    const double sum = channels == 1 ? pixel[0] : pixel[0] + pixel[1] + pixel[2];
    if (std::isnan(sum)) return nan_colour;
    const std::optional<Range>& threshold = measured.threshold;
    if (threshold && sum >= channels * threshold->lo && sum <= channels * threshold->hi)
        return threshold_colour;
    const auto colour_of = [&](double value, int count) {
        return table[lut_index(value, count, measured.format.pixel.type, measured.range, nudge)];
    };
    if (channels == 1 || !is_grey) return colour_of(sum, channels);
    return {colour_of(pixel[0], 1).r, colour_of(pixel[1], 1).g, colour_of(pixel[2], 1).b};
}

Histogram expected_histogram(const std::vector<double>& values, PixelType type, Range range, double nudge) {
    Histogram histogram{range};
    const double width = range.hi - range.lo + (type == PixelType::float32 ? 0 : 1);
    for (const double value : values) {
        ++(std::isnan(value)  ? histogram.nan
           : value < range.lo ? histogram.below
           : value > range.hi ? histogram.above
           : width == 0       ? histogram.bins[255]
                              : histogram.bins[clamped_index((value - range.lo) * 256 / width + nudge)]);
    }
    return histogram;
}

bool histogram_matches(const Histogram& actual, const std::vector<double>& values, PixelType type) {
    if (type != PixelType::float32) return actual == expected_histogram(values, type, actual.range, 0);
    const Histogram low = expected_histogram(values, type, actual.range, -edge_slack);
    const Histogram high = expected_histogram(values, type, actual.range, edge_slack);
    std::int64_t under_low = 0;
    std::int64_t over_high = 0;
    for (std::size_t bin = 0; bin < actual.bins.size(); ++bin) {  // Running totals must lie between the two.
        under_low += std::int64_t{low.bins[bin]} - actual.bins[bin];
        over_high += std::int64_t{actual.bins[bin]} - high.bins[bin];
        if (under_low < 0 || over_high < 0) return false;
    }
    return actual.below == low.below && actual.above == low.above && actual.nan == low.nan;
}

::testing::AssertionResult statistics_match(const Statistics& actual, std::vector<double> values,
                                            PixelType type) {
    const std::size_t not_finite = std::erase_if(values, [](double value) { return !std::isfinite(value); });
    if (actual.not_finite != not_finite)
        return ::testing::AssertionFailure() << "not finite: " << actual.not_finite;
    if (values.empty())
        return ::testing::AssertionResult(!actual.min && !actual.max && !actual.mean && !actual.std);

    const auto count = static_cast<double>(values.size());
    long double sum = 0;
    for (const double value : values) sum += value;
    const auto mean = static_cast<double>(sum / count);
    long double squares = 0;
    for (const double value : values) squares += (value - mean) * (value - mean);
    const double deviation = count > 1 ? std::sqrt(static_cast<double>(squares) / (count - 1)) : 0;
    const auto [min, max] = std::minmax_element(values.begin(), values.end());
    const double tolerance = (type == PixelType::float32 ? 1e-5 : 1e-13) * std::max(-*min, *max);
    if (actual.min == *min && actual.max == *max && std::abs(actual.mean.value() - mean) <= tolerance &&
        std::abs(actual.std.value() - deviation) <= tolerance) {
        return ::testing::AssertionSuccess();
    }
    return ::testing::AssertionFailure()
           << "min, max, mean, std are " << *actual.min << ' ' << *actual.max << ' ' << *actual.mean << ' '
           << *actual.std << ", not " << *min << ' ' << *max << ' ' << mean << ' ' << deviation;
}

std::vector<double> channel_of(const Values& values, int channel) {
    std::vector<double> one;
    for (std::size_t i = channel; i < values.samples.size(); i += values.channels)
        one.push_back(values.samples[i]);
    return one;
}

std::optional<std::uint32_t> expected_saturated(const Image& raw, int channel, int result_channels) {
    const std::optional<Range> sensor = raw.format.pixel.sensor_range();
    if (!sensor) return std::nullopt;
    const Values all = values_of(raw.view());
    const std::vector<double> values = result_channels == 3 ? channel_of(all, channel) : all.samples;
    return std::count_if(values.begin(), values.end(), [&](double value) { return value >= sensor->hi; });
}

}  // namespace

::testing::AssertionResult picture_matches(const FrameResult& result, const Job& job) {
    const Values values = values_of(result.values.value());
    const auto shown = result.rendered.value().samples<Rgb>();
    const bool is_grey = job.colours == grey_map();
    ColourMap table;
    for (int i = 0; i < 256; ++i)
        table[i] = job.colours[std::lround(255 * std::pow(i / 255.0, job.display.gamma))];
    std::uint32_t tinted = 0;
    for (std::size_t i = 0; i < values.size.pixels(); ++i) {
        const auto pixel = std::span(values.samples).subspan(i * values.channels, values.channels);
        const Rgb expected = expected_colour(pixel, result.measurements, table, is_grey, -edge_slack);
        if (shown[i] != expected &&
            shown[i] != expected_colour(pixel, result.measurements, table, is_grey, edge_slack)) {
            return ::testing::AssertionFailure()
                   << "pixel " << i << " of value " << pixel[0] << " is " << +shown[i].r << ',' << +shown[i].g
                   << ',' << +shown[i].b << ", not " << +expected.r << ',' << +expected.g << ','
                   << +expected.b;
        }
        const double sum = values.channels == 1 ? pixel[0] : pixel[0] + pixel[1] + pixel[2];
        const std::optional<Range>& threshold = result.measurements.threshold;
        tinted +=
            threshold && sum >= values.channels * threshold->lo && sum <= values.channels * threshold->hi ? 1
                                                                                                          : 0;
    }
    return ::testing::AssertionResult(result.measurements.threshold_pixels == tinted)
           << result.measurements.threshold_pixels << " pixels in the threshold, not " << tinted;
}

::testing::AssertionResult summary_matches(const FrameResult& result, const Image& cropped_raw) {
    const Values values = values_of(result.values.value());
    const PixelType type = result.measurements.format.pixel.type;
    for (int c = 0; c < values.channels; ++c) {
        const ChannelSummary& summary = result.measurements.channels.at(c);
        const std::vector<double> channel = channel_of(values, c);
        if (!histogram_matches(summary.histogram, channel, type)) {
            return ::testing::AssertionFailure() << "the histogram of channel " << c << " differs";
        }
        if (summary.statistics.saturated != expected_saturated(cropped_raw, c, values.channels)) {
            return ::testing::AssertionFailure()
                   << "saturated: " << summary.statistics.saturated.value_or(-1);
        }
        if (auto match = statistics_match(summary.statistics, channel, type); !match) return match;
    }
    return ::testing::AssertionSuccess();
}

}  // namespace ringscope::test
