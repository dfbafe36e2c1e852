#include "core/settings/channel_layout.h"

#include <fmt/ranges.h>

#include <set>

#include "core/settings/value_parsing.h"

namespace ringscope {
namespace {

constexpr std::string_view interleaved_word = "interleaved:";
constexpr std::string_view left_right_word = "split:left-right";
constexpr std::string_view top_bottom_word = "split:top-bottom";
constexpr const char* expected_layout =
    "expected a list such as 0,1, or interleaved:N, split:left-right or split:top-bottom";

std::vector<int> channels_listed_in(std::string_view text) {
    std::vector<int> listed;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find(',', start), text.size());
        listed.push_back(number_in_setting<int>(text.substr(start, end - start), expected_layout));
        start = end + 1;
    }
    if (listed.size() == 1) throw UsageError("expected two channels or more. For one, use --channel");
    const std::set distinct(listed.begin(), listed.end());
    if (distinct.size() != listed.size() || *distinct.begin() < 0)
        throw UsageError("expected different channels, counted from 0");
    return listed;
}

}  // namespace

void parse_value(std::string_view text, ChannelLayout& value) {
    using Kind = ChannelLayout::Kind;
    if (text == left_right_word || text == top_bottom_word) {
        value = {text == left_right_word ? Kind::left_right : Kind::top_bottom};
    } else if (text.starts_with(interleaved_word)) {
        value = {Kind::interleaved,
                 number_in_setting<int>(text.substr(interleaved_word.size()), expected_layout)};
    } else {
        const std::vector<int> listed = channels_listed_in(text);
        value = {Kind::listed, static_cast<int>(listed.size()), listed};
    }
    if (value.count < 2 || value.count > max_channels)
        throw UsageError(fmt::format("expected 2 to {} channels", max_channels));
}

std::string value_text(const ChannelLayout& value) {
    switch (value.kind) {
        case ChannelLayout::Kind::listed: return fmt::to_string(fmt::join(value.listed, ","));
        case ChannelLayout::Kind::interleaved: return fmt::format("{}{}", interleaved_word, value.count);
        case ChannelLayout::Kind::left_right: return std::string(left_right_word);
        case ChannelLayout::Kind::top_bottom: return std::string(top_bottom_word);
    }
    return {};
}

}  // namespace ringscope
