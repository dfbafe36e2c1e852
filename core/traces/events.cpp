#include "core/traces/events.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

namespace ringscope {
namespace {

/// numpy's linear quantile of at least one value.
double quantile_of_trace(std::vector<double> values, double fraction) {
    const double rank = static_cast<double>(values.size() - 1) * fraction;
    const auto below = values.begin() + static_cast<std::ptrdiff_t>(rank);
    std::nth_element(values.begin(), below, values.end());
    if (below + 1 == values.end()) return *below;
    return std::lerp(*below, *std::min_element(below + 1, values.end()), rank - std::floor(rank));
}

/// As `gaussian:1.5` smooths a row of pixels.
std::vector<double> smoothed_trace(const std::vector<double>& values) {
    constexpr double sigma = 1.5;
    constexpr std::size_t radius = 6;
    std::array<double, radius + 1> weights{};
    double total = 0;
    for (std::size_t away = 0; away <= radius; ++away) {
        weights[away] = std::exp(-0.5 * std::pow(static_cast<double>(away) / sigma, 2));
        total += away == 0 ? weights[away] : 2 * weights[away];
    }
    for (double& weight : weights) weight /= total;

    std::vector<double> smooth(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        smooth[i] = values[i] * weights[0];
        for (std::size_t away = radius; away > 0; --away)
            smooth[i] += (values[i - std::min(i, away)] + values[std::min(i + away, values.size() - 1)]) *
                         weights[away];
    }
    return smooth;
}

/// For each value, the lowest between it and the last earlier one that is higher. It takes linear time, also
/// on a trace that keeps rising.
template <typename Iterator>
std::vector<double> lowest_since_higher(Iterator first, const Iterator& last) {
    struct Summit {
        double height;
        double lowest;
    };
    std::vector<Summit> unbeaten;
    std::vector<double> lowest;
    for (; first != last; ++first) {
        Summit here{*first, *first};
        for (; !unbeaten.empty() && unbeaten.back().height <= here.height; unbeaten.pop_back())
            here.lowest = std::min(here.lowest, unbeaten.back().lowest);
        unbeaten.push_back(here);
        lowest.push_back(here.lowest);
    }
    return lowest;
}

/// A flat top counts once, at its middle. The ends of the trace are no peaks.
std::vector<std::size_t> peaks_of_trace(const std::vector<double>& values) {
    std::vector<std::size_t> peaks;
    std::optional<std::size_t> top_from;
    for (std::size_t i = 1; i < values.size(); ++i) {
        if (values[i] > values[i - 1]) top_from = i;
        if (values[i] >= values[i - 1] || !top_from) continue;
        peaks.push_back((*top_from + i - 1) / 2);
        top_from.reset();
    }
    return peaks;
}

/// When the trace comes down to `level` before the peak, or after it. It does on both sides.
double time_at_level(const std::vector<double>& values, const std::vector<double>& times_s, std::size_t peak,
                     double level, bool after) {
    std::size_t inside = peak;
    std::size_t outside = after ? peak + 1 : peak - 1;
    while (values[outside] > level && outside > 0 && outside + 1 < values.size()) {
        inside = outside;
        outside = after ? outside + 1 : outside - 1;
    }
    const double step = values[inside] - values[outside];
    return std::lerp(times_s[outside], times_s[inside], step > 0 ? (level - values[outside]) / step : 0);
}

}  // namespace

std::vector<TraceEvent> find_events(std::span<const double> values, std::span<const double> times_s,
                                    std::optional<double> threshold) {
    std::vector<std::size_t> indices;
    std::vector<double> present;
    std::vector<double> times;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (!std::isfinite(values[i])) continue;
        indices.push_back(i);
        present.push_back(values[i]);
        if (!times_s.empty()) times.push_back(times_s[i]);
    }
    if (present.size() < 3) return {};

    const std::vector<double> smooth = smoothed_trace(present);
    if (!threshold) {
        const auto [lowest, highest] = std::ranges::minmax(smooth);
        threshold = std::max(3 * trace_noise(present).value(), (highest - lowest) / 10);
    }
    const double quartile = quantile_of_trace(smooth, 0.25);
    const std::vector<double> base_before = lowest_since_higher(smooth.begin(), smooth.end());
    const std::vector<double> base_after = lowest_since_higher(smooth.rbegin(), smooth.rend());

    std::vector<TraceEvent> events;
    for (const std::size_t peak : peaks_of_trace(smooth)) {
        const double prominence =
            smooth[peak] - std::max(base_before[peak], base_after[smooth.size() - 1 - peak]);
        if (prominence < *threshold || smooth[peak] - quartile < *threshold) continue;
        TraceEvent& event = events.emplace_back(TraceEvent{indices[peak], present[peak], prominence});
        if (times.empty()) continue;
        const double level = smooth[peak] - prominence / 2;
        const double begin_s = time_at_level(smooth, times, peak, level, false);
        const double end_s = time_at_level(smooth, times, peak, level, true);
        event.half_width_s = end_s - begin_s;
        event.rise_s = times[peak] - begin_s;
        event.decay_s = end_s - times[peak];
    }
    return events;
}

std::optional<double> trace_noise(std::span<const double> values) {
    std::vector<double> steps;
    std::optional<double> last;
    for (const double value : values) {
        if (!std::isfinite(value)) continue;
        if (last) steps.push_back(std::abs(value - *last));
        last = value;
    }
    if (steps.empty()) return std::nullopt;
    // The median of the absolute difference between two standard normal values.
    constexpr double median_step = 0.954;
    return quantile_of_trace(std::move(steps), 0.5) / median_step;
}

std::optional<double> events_per_minute(std::span<const TraceEvent> events, std::span<const double> times_s) {
    if (events.size() < 2 || times_s.empty()) return std::nullopt;
    const double span_s = times_s[events.back().index] - times_s[events.front().index];
    return span_s > 0 ? std::optional(60 * static_cast<double>(events.size() - 1) / span_s) : std::nullopt;
}

}  // namespace ringscope
