#pragma once

#include "core/settings/option_table.h"

namespace ringscope {

/// Where an option keeps its value, and the list that has one for each channel.
template <auto Part, auto Member, auto List>
struct ListedMember {
    static auto get(const Settings& settings) { return settings.*Part.*Member; }
    static void set(Settings& settings, const auto& value) { settings.*Part.*Member = value; }
    static auto& list(auto& settings) { return settings.*Part.*List; }
};

/// `Single`, made to take a value for each channel as per_channel.h describes. `Place` is like ListedMember.
template <const Option& Single, typename Place>
constexpr Option per_channel_option() {
    Option option = Single;
    option.per_channel = true;
    option.parse = [](std::string_view text, Settings& settings) {
        auto& list = Place::list(settings);
        list.clear();
        for (const std::string& value : split_values(text)) {
            value.empty() ? Single.reset(settings) : Single.parse(value, settings);
            list.push_back(Place::get(settings));
        }
        if (list.size() == 1) list.clear();
    };
    option.print = [](const Settings& settings) {
        if (Place::list(settings).empty() || settings.source.channel_count() == 1)
            return Single.print(settings);
        std::vector<std::string> texts;
        Settings one;
        for (const auto& value : Place::list(settings)) {
            Place::set(one, value);
            texts.push_back(Single.print(one));
        }
        return joined_values(texts);
    };
    option.reset = [](Settings& settings) {
        Single.reset(settings);
        Place::list(settings).clear();
    };
    return option;
}

}  // namespace ringscope
