#include <array>

#include "core/settings/option_set.h"
#include "core/settings/value_parsing.h"

namespace ringscope {
namespace {

/// The last sign counts, since an ROI's name may hold one.
void parse_trigger_rule(std::string_view text, Settings& settings) {
    constexpr const char* expected = "expected 'ROI>V' or 'ROI<V', in quotes in a shell, such as 'soma>0.2'";
    const std::size_t sign = text.find_last_of("<>");
    if (sign == std::string_view::npos) throw UsageError(expected);
    std::string_view roi = text.substr(0, sign);
    while (roi.starts_with(' ')) roi.remove_prefix(1);
    while (roi.ends_with(' ')) roi.remove_suffix(1);
    if (roi.empty()) throw UsageError(expected);
    settings.trigger.rule = {std::string(roi), text[sign] == '>',
                             number_in_setting<double>(text.substr(sign + 1), expected)};
}

std::string print_trigger_rule(const Settings& settings) {
    const auto& rule = settings.trigger.rule;
    return rule ? rule->roi + (rule->rising ? '>' : '<') + value_text(rule->threshold) : std::string();
}

constexpr std::array trigger_option_table{
    saved_only_if_set({"trigger", OptionGroup::connect, OptionKind::text, "'ROI>V'|'ROI<V'",
                       "Fire when this ROI's trace goes above or below V", parse_trigger_rule,
                       print_trigger_rule, [](Settings& settings) { settings.trigger.rule.reset(); }}),
    saved_only_if_set(member_option<&Settings::trigger, &TriggerSettings::hysteresis>(
        OptionGroup::connect, "hysteresis", "V",
        "How far the trace must come back to fire again; by default a tenth of the threshold")),
    saved_only_if_set(member_option<&Settings::trigger, &TriggerSettings::refractory_s>(
        OptionGroup::connect, "refractory", "SECONDS", "The shortest time between two firings")),
};

void check_trigger_settings(const SettingsCheck& check, const Settings& settings) {
    check.expect(settings.trigger.hysteresis.value_or(0) >= 0, "hysteresis", "0 or more");
    check.expect(settings.trigger.refractory_s.value_or(0) >= 0, "refractory", "0 seconds or more");
    const std::optional<TraceBaseline>& baseline = settings.traces.baseline;
    if (settings.trigger.rule && baseline && baseline->kind == TraceBaseline::Kind::centred) {
        throw UsageError(
            "A centred --baseline needs later frames, which a --trigger cannot wait for. Use "
            "percentile:P:N.");
    }
}

}  // namespace

extern const OptionSet trigger_options{trigger_option_table, check_trigger_settings};

}  // namespace ringscope
