#include "gpu/device/cache_file.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "core/base/folders.h"
#include "core/base/whole_file.h"

namespace ringscope::gpu {
namespace {

constexpr std::size_t digest_length = 16;
constexpr std::size_t max_entry_bytes = std::size_t{256} << 20;

std::string digest_of(std::string_view text) {
    return fmt::format("{:016x}", std::hash<std::string_view>{}(text));
}

std::filesystem::path entry_path(std::string_view kind, std::string_view key) {
    return cache_folder() / kind / digest_of(key);
}

}  // namespace

// Each entry starts with a digest of the rest, since drivers crash on a damaged binary rather than refuse it.
std::optional<std::string> load_cached(std::string_view kind, std::string_view key) try {
    const std::string entry = read_whole_file(entry_path(kind, key), "cache entry", max_entry_bytes);
    std::string contents = entry.substr(digest_length);
    if (!entry.starts_with(digest_of(contents))) return std::nullopt;
    return contents;
} catch (const std::exception&) {
    return std::nullopt;
}

void store_cached(std::string_view kind, std::string_view key, std::string_view contents) try {
    const std::filesystem::path path = entry_path(kind, key);
    std::filesystem::create_directories(path.parent_path());
    replace_whole_file(path, digest_of(contents).append(contents));
} catch (const std::exception& error) {
    spdlog::debug("Not cached: {}", error.what());
}

}  // namespace ringscope::gpu
