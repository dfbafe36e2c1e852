#pragma once

#include <filesystem>

namespace ringscope {

// Ringscope's folders under the XDG base directories. They may not exist yet.

std::filesystem::path cache_folder();   ///< Compiled kernels and measured choices; safe to delete.
std::filesystem::path config_folder();  ///< Settings and presets.
std::filesystem::path data_folder();    ///< Captured dark and flat frames.
std::filesystem::path state_folder();   ///< Logs.

}  // namespace ringscope
