#include "core/settings/option_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/settings/motion_settings.h"
#include "core/settings/option_set.h"
#include "core/settings/per_channel.h"

namespace ringscope {
namespace {

/// ASCII's unit separator, since a file's name may hold any printable character.
constexpr std::string_view option_value_separator = "\x1f";

/// A new choice of channels replaces the old one.
void drop_chosen_channels(SourceSettings& source, const OptionValue& value) {
    if (value.name == "channel" || value.name == "pair") source.channels.reset();
    if (value.name != "channels") return;
    source.pair.clear();
    const bool is_list = value.text.find(',') != std::string::npos;
    if (is_list) source.channel.reset();
}

/// Clears from `settings` what `values` make obsolete.
void drop_superseded(Settings& settings, const OptionValues& values) {
    ProcessSettings& process = settings.process;
    const OperationInfo& before = info_of(process.operation);
    for (const OptionValue& value : values) {
        if (value.text.empty()) continue;
        drop_chosen_channels(settings.source, value);
        if (value.name == "dark") option_named("offset").reset(settings);
        if (value.name == "offset") option_named("dark").reset(settings);
        if (value.name != "op" || value.text == before.name) continue;
        if (before.uses_reference) process.reference.reset();
        if (before.parameter) process.window.reset();
    }
}

}  // namespace

std::span<const Option> option_table() {
    static const std::vector<Option> table = [] {
        std::vector<Option> all;
        for (const OptionSet* set : option_sets())
            all.insert(all.end(), set->options.begin(), set->options.end());
        std::ranges::stable_sort(all, {}, &Option::group);
        return all;
    }();
    return table;
}

void check_settings(const Settings& settings) {
    for (const OptionSet* set : option_sets()) set->check(SettingsCheck(settings), settings);
}

const Option& option_named(std::string_view name) {
    const auto option = std::ranges::find(option_table(), name, &Option::name);
    if (option == option_table().end())
        throw UsageError(fmt::format("There is no option named \"{}\".", name));
    return *option;
}

std::string joined_values(const std::vector<std::string>& values) {
    return fmt::to_string(fmt::join(values, option_value_separator));
}

std::vector<std::string> split_values(std::string_view text) {
    std::vector<std::string> values;
    for (;;) {
        const std::size_t end = text.find(option_value_separator);
        values.emplace_back(text.substr(0, end));
        if (end == std::string_view::npos) return values;
        text.remove_prefix(end + 1);
    }
}

std::string as_typed(const OptionValue& value) {
    return fmt::format("--{} {}", value.name, fmt::join(split_values(value.text), " --" + value.name + ' '));
}

Settings with_options(Settings settings, const OptionValues& values) {
    drop_superseded(settings, values);
    for (const OptionValue& value : values) {
        const Option& option = option_named(value.name);
        try {
            value.text.empty() ? option.reset(settings) : option.parse(value.text, settings);
        } catch (const UsageError& error) {
            throw UsageError(fmt::format("{}: {}.", as_typed(value), error.what()));
        }
    }
    check_settings(settings);
    return settings;
}

Settings with_source(Settings settings, SourceSettings source) {
    if (std::exchange(settings.source, std::move(source)).location == settings.source.location)
        return settings;
    settings.replay.reset();
    for (const char* name : {"crop", "dark", "offset", "flat", "histogram-range", "saturation", "rois",
                             "background", "trigger", "figure-rois"}) {
        option_named(name).reset(settings);
    }
    forget_channels(settings);
    if (!template_file(settings.process).empty()) option_named("template").reset(settings);
    if (settings.display.range_mode == RangeMode::fixed) option_named("range").reset(settings);
    if (settings.display.threshold_mode == ThresholdMode::fixed) option_named("threshold").reset(settings);
    const ReferenceSettings::Kind kind = settings.process.reference.value_or(ReferenceSettings{}).kind;
    if (kind == ReferenceSettings::Kind::frames || kind == ReferenceSettings::Kind::file) {
        settings.process.reference.reset();
    }
    return settings;
}

OptionValues options_of(const Settings& settings) {
    OptionValues values;
    for (const Option& option : option_table()) {
        if (option.name != "rois") values.push_back({std::string(option.name), option.print(settings)});
    }
    return values;
}

std::string text_of(const ReferenceSettings& reference) {
    return value_text(reference);
}

}  // namespace ringscope
