#pragma once

#include <string>
#include <string_view>

namespace ringscope {

constexpr std::string_view push_prefix = "push:";

inline bool is_push_location(const std::string& location) {
    return location.starts_with(push_prefix);
}

}  // namespace ringscope
