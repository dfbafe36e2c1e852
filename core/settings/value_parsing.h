#pragma once

// The parts from which a parse_value is written. Each throws a UsageError that begins with "expected".

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>

#include "core/base/error.h"

namespace ringscope {

template <typename Number>
Number number_in_setting(std::string_view text, const char* expected) {
    while (text.starts_with(' ')) text.remove_prefix(1);
    while (text.ends_with(' ')) text.remove_suffix(1);
    Number number{};
    const char* last = text.data() + text.size();
    const auto [end, status] = std::from_chars(text.data(), last, number);
    if (status == std::errc::result_out_of_range) throw UsageError("expected a smaller number");
    if (status != std::errc() || end != last || !std::isfinite(number)) throw UsageError(expected);
    return number;
}

template <typename Number, std::size_t Count>
std::array<Number, Count> numbers_in_setting(std::string_view text, std::string_view separators,
                                             const char* expected) {
    std::array<Number, Count> numbers{};
    for (std::size_t i = 0; i + 1 < Count; ++i) {
        const std::size_t end = text.find_first_of(separators);
        if (end == std::string_view::npos) throw UsageError(expected);
        numbers[i] = number_in_setting<Number>(text.substr(0, end), expected);
        text.remove_prefix(end + 1);
    }
    numbers.back() = number_in_setting<Number>(text, expected);
    return numbers;
}

template <typename Table>
auto choice_in_setting(std::string_view text, const Table& table) {
    std::string names;
    for (const auto& row : table) {
        if (row.name == text) return row.value;
        names += fmt::format("{}{}", names.empty() ? "" : ", ", row.name);
    }
    throw UsageError("expected one of " + names);
}

}  // namespace ringscope
