#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace ringscope {

/// A peak of a trace. The durations are at half prominence, and empty if the frames have no times.
struct TraceEvent {
    std::size_t index = 0;  ///< Into the trace's values.
    double amplitude = 0;
    double prominence = 0;
    std::optional<double> half_width_s;
    std::optional<double> rise_s;
    std::optional<double> decay_s;
};

/// The events of a trace in which NaN stands for an empty cell. `times_s` is as long, or empty. Without a
/// `threshold`, it is the larger of three times the noise and a tenth of the smoothed trace's range.
std::vector<TraceEvent> find_events(std::span<const double> values, std::span<const double> times_s,
                                    std::optional<double> threshold);

/// The median of the absolute first differences, over 0.954. Empty with fewer than two values.
std::optional<double> trace_noise(std::span<const double> values);

/// From the first event to the last. Empty with fewer than two, or without times.
std::optional<double> events_per_minute(std::span<const TraceEvent> events, std::span<const double> times_s);

}  // namespace ringscope
