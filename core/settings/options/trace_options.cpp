#include <algorithm>
#include <utility>

#include "core/settings/option_set.h"
#include "core/settings/value_parsing.h"

namespace ringscope {
namespace {

constexpr auto trace_baseline_words =
    std::to_array<Choice<TraceBaseline::Kind>>({{TraceBaseline::Kind::percentile, "percentile"},
                                                {TraceBaseline::Kind::centred, "centred"},
                                                {TraceBaseline::Kind::first, "first"}});

void parse_trace_baseline(std::string_view text, Settings& settings) {
    constexpr const char* expected = "expected percentile:P:N, centred:P:N, first:N or none";
    settings.traces.baseline.reset();
    if (text == "none") return;
    const auto next_field = [&] {
        const std::size_t colon = text.find(':');
        if (colon == std::string_view::npos) throw UsageError(expected);
        return std::exchange(text, text.substr(colon + 1)).substr(0, colon);
    };
    const auto* word =
        std::ranges::find(trace_baseline_words, next_field(), &Choice<TraceBaseline::Kind>::name);
    if (word == trace_baseline_words.end()) throw UsageError(expected);
    TraceBaseline baseline{.kind = word->value};
    if (baseline.kind != TraceBaseline::Kind::first)
        baseline.percentile = number_in_setting<double>(next_field(), expected);
    baseline.frames = number_in_setting<int>(text, expected);
    settings.traces.baseline = baseline;
}

std::string print_trace_baseline(const Settings& settings) {
    const std::optional<TraceBaseline>& baseline = settings.traces.baseline;
    if (!baseline) return {};
    const std::string_view kind = name_in(trace_baseline_words, baseline->kind);
    if (baseline->kind == TraceBaseline::Kind::first) return fmt::format("{}:{}", kind, baseline->frames);
    return fmt::format("{}:{}:{}", kind, value_text(baseline->percentile), baseline->frames);
}

constexpr Option skip_repeats_option = [] {
    Option option = member_option<&Settings::process, &ProcessSettings::skip_repeats>(
        OptionGroup::correct, "skip-repeats", "", "Leave out each frame that equals the one before");
    option.print = [](const Settings& settings) {
        return std::string(settings.process.skip_repeats ? "true" : "");
    };
    return option;
}();

constexpr std::array trace_option_table{
    saved_only_if_set(member_option<&Settings::process, &ProcessSettings::background>(
        OptionGroup::correct, "background", "ROI", "Subtract this ROI's mean from every pixel of its frame")),
    saved_only_if_set(skip_repeats_option),
    saved_only_if_set(member_option<&Settings::traces, &TraceSettings::neuropil>(
        OptionGroup::traces, "neuropil", "C", "Subtract C times the mean of a ring around each ROI")),
    saved_only_if_set({"baseline", OptionGroup::traces, OptionKind::text, "KIND:P:N",
                       "F0 of dF/F or flow traces: percentile:P:N, centred:P:N, first:N or none",
                       parse_trace_baseline, print_trace_baseline,
                       [](Settings& settings) { settings.traces.baseline.reset(); }}),
    saved_only_if_set(member_option<&Settings::traces, &TraceSettings::event_threshold>(
        OptionGroup::traces, "event-threshold", "V",
        "How far a peak must stand out; by default from the noise")),
};

void check_trace_settings(const SettingsCheck& check, const Settings& settings) {
    const TraceSettings& traces = settings.traces;
    check.within("neuropil", traces.neuropil, 0, 2);
    check.expect(traces.event_threshold.value_or(0) >= 0, "event-threshold", "0 or more");
    if (!traces.baseline) return;
    check.expect(traces.baseline->percentile >= 0 && traces.baseline->percentile <= 100, "baseline",
                 "a percentile from 0 to 100");
    check.expect(traces.baseline->frames >= 1 && traces.baseline->frames <= TraceBaseline::most_frames,
                 "baseline", fmt::format("1 to {} frames", TraceBaseline::most_frames));
}

}  // namespace

extern const OptionSet trace_options{trace_option_table, check_trace_settings};

}  // namespace ringscope
