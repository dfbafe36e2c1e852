#pragma once

// Which of the trace settings act on which operation, and how.

#include <cstdint>
#include <optional>
#include <string>

#include "core/settings/settings.h"

namespace ringscope {

/// How a signal F is set against its baseline F0.
enum class TraceScale : std::uint8_t {
    none,     ///< The operation has no use for a baseline.
    change,   ///< (F - F0) / F0
    percent,  ///< 100 F / F0
};

TraceScale trace_scale(const Settings& settings);

/// Empty unless the baseline is a number above 0.
std::optional<double> against_baseline(TraceScale scale, std::optional<double> signal,
                                       std::optional<double> baseline);

/// `--baseline`, if it is set and the operation takes one.
std::optional<TraceBaseline> baseline_in_use(const Settings& settings);

/// Whether the trace follows from F, so that the neuropil can be taken from it.
bool takes_neuropil(const Settings& settings);

/// What the traces' values are, for a plot.
std::string trace_axis_label(const Settings& settings);

}  // namespace ringscope
