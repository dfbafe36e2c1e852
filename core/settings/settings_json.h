#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/settings/settings.h"

namespace ringscope {

// {"format_version": 1, "options": {"op": "dff", "bin": 2, "crop": null, ...}, "rois": [...]}
// The options have their command-line names and values; null is the default.
// A file that names an option which the first release lacks has version 2 or 3.

std::string settings_to_json(const Settings& settings);

/// Throws Error, also for a newer format version.
Settings settings_from_json(std::string_view json);

/// Throws Error, naming the file.
Settings load_settings(const std::filesystem::path& path);

/// With absolute file names, replacing `path` in one step and making its folder. Throws Error; a file of a
/// newer format version is refused and left as it is.
void save_settings(const std::filesystem::path& path, const Settings& settings);

}  // namespace ringscope
