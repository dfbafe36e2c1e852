#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace ringscope {

/// The bytes of a small file. Throws Error, before reading, if it is larger than `limit_bytes`.
/// `what` names it in messages: "LUT", "preset".
std::string read_whole_file(const std::filesystem::path& path, std::string_view what,
                            std::size_t limit_bytes);

/// Replaces `path` in one step, so that a crash or a full disk leaves the old file. Throws Error.
void replace_whole_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace ringscope
