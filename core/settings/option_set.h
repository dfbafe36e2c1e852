#pragma once

// For the files in core/settings/options, each of which holds the options of one feature.

#include <fmt/format.h>

#include <optional>
#include <type_traits>

#include "core/base/error.h"
#include "core/settings/option_table.h"
#include "core/settings/value_text.h"

namespace ringscope {

template <typename Value>
constexpr OptionKind option_kind = std::is_same_v<Value, bool>   ? OptionKind::toggle
                                   : std::is_arithmetic_v<Value> ? OptionKind::number
                                                                 : OptionKind::text;
template <typename Value>
constexpr OptionKind option_kind<std::optional<Value>> = option_kind<Value>;

/// The option for one member of one part of Settings.
template <auto Part, auto Member>
constexpr Option member_option(OptionGroup group, std::string_view name, std::string_view syntax,
                               std::string_view help) {
    using Value = std::remove_cvref_t<decltype(Settings{}.*Part.*Member)>;
    return {name,
            group,
            option_kind<Value>,
            syntax,
            help,
            [](std::string_view text, Settings& settings) { parse_value(text, settings.*Part.*Member); },
            [](const Settings& settings) { return value_text(settings.*Part.*Member); },
            [](Settings& settings) { settings.*Part.*Member = Settings{}.*Part.*Member; }};
}

constexpr Option saved_only_if_set(Option option) {
    option.saved_only_if_set = true;
    return option;
}

/// Refuses a setting in the words of the command line: "--bin 0: expected 1 to 64."
class SettingsCheck {
public:
    explicit SettingsCheck(const Settings& settings) : settings_(settings) {}

    void expect(bool holds, std::string_view name, std::string_view expected) const {
        if (holds) return;
        throw UsageError(fmt::format("{}: expected {}.",
                                     as_typed({std::string(name), option_named(name).print(settings_)}),
                                     expected));
    }

    void within(std::string_view name, std::optional<double> value, double lo, double hi) const {
        if (value && !(*value >= lo && *value <= hi)) expect(false, name, fmt::format("{} to {}", lo, hi));
    }

    void allowed(std::string_view name, double value, const Parameter& parameter) const {
        if (!parameter.allows(value)) expect(false, name, parameter.expected());
    }

private:
    const Settings& settings_;
};

struct OptionSet {
    std::span<const Option> options;
    /// Throws UsageError for a value beyond its limits, or one that contradicts another setting.
    void (*check)(const SettingsCheck& check, const Settings& settings) = [](const SettingsCheck&,
                                                                             const Settings&) {};
};

std::span<const OptionSet* const> option_sets();

}  // namespace ringscope
