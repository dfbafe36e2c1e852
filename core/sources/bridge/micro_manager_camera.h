#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/settings/settings.h"
#include "core/sources/source.h"

namespace ringscope {

constexpr std::string_view micro_manager_prefix = "mm:";

inline bool is_micro_manager_location(const std::string& location) {
    return location.starts_with(micro_manager_prefix);
}

/// The camera of a Micro-Manager configuration file. Its driver runs in a Python process, which is started
/// again if it crashes. Throws Error.
std::unique_ptr<Source> open_micro_manager_camera(const SourceSettings& settings,
                                                  const std::stop_token& stop);

}  // namespace ringscope
