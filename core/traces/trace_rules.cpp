#include "core/traces/trace_rules.h"

#include <cmath>

#include "core/settings/merged_channels.h"

namespace ringscope {
namespace {

/// The trace of a regression is the mean of its result, which no single F gives.
bool is_traced_after_regression(const Settings& settings) {
    return settings.source.channel_count() > 1 && settings.process.combination == Combination::regress;
}

}  // namespace

TraceScale trace_scale(const Settings& settings) {
    if (is_traced_after_regression(settings)) return TraceScale::none;
    const TraceRule rule = info_of(settings.process.operation).trace;
    if (rule == TraceRule::relative_change) return TraceScale::change;
    return rule == TraceRule::reciprocal ? TraceScale::percent : TraceScale::none;
}

std::optional<double> against_baseline(TraceScale scale, std::optional<double> signal,
                                       std::optional<double> baseline) {
    if (!signal || !baseline || !std::isfinite(*baseline) || *baseline <= 0) return std::nullopt;
    return scale == TraceScale::percent ? 100 * *signal / *baseline : (*signal - *baseline) / *baseline;
}

std::optional<TraceBaseline> baseline_in_use(const Settings& settings) {
    return trace_scale(settings) == TraceScale::none ? std::nullopt : settings.traces.baseline;
}

bool takes_neuropil(const Settings& settings) {
    const OperationInfo& operation = info_of(settings.process.operation);
    const bool is_combined = settings.source.channel_count() > 1 && merged_channels(settings) == 1;
    return !is_combined && (!operation.transforms || operation.is_signed);
}

std::string trace_axis_label(const Settings& settings) {
    if (settings.traces.baseline && trace_scale(settings) == TraceScale::percent)
        return "Flow (% of baseline)";
    const OperationInfo& operation = info_of(settings.process.operation);
    const bool is_ratio =
        settings.source.channel_count() > 1 && settings.process.combination == Combination::ratio;
    if (is_ratio && !operation.transforms) return "Ratio";
    if (is_ratio && operation.trace == TraceRule::relative_change) return "ΔR/R";
    return std::string(operation.axis_label);
}

}  // namespace ringscope
