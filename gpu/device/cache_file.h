#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ringscope::gpu {

// Things that are slow to find out, kept in the cache folder under a hash of everything they depend on.
// `kind` names the subfolder. The cache only saves time, so no failure here is an error.

/// Nothing if the entry is missing or damaged.
std::optional<std::string> load_cached(std::string_view kind, std::string_view key);
void store_cached(std::string_view kind, std::string_view key, std::string_view contents);

}  // namespace ringscope::gpu
