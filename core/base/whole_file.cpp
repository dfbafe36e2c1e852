#include "core/base/whole_file.h"

#include <fmt/format.h>
#include <glib.h>

#include <cerrno>
#include <fstream>

#include "core/base/error.h"

namespace ringscope {

std::string read_whole_file(const std::filesystem::path& path, std::string_view what,
                            std::size_t limit_bytes) {
    const auto failure = [&](const std::string& cause) {
        return Error(fmt::format("Cannot read the {} {}: {}.", what, path.string(), cause));
    };
    std::error_code status;
    const std::uintmax_t size = std::filesystem::file_size(path, status);
    if (status) throw failure(status.message());
    if (size > limit_bytes)
        throw failure(fmt::format("it has {} bytes and the limit is {}", size, limit_bytes));

    std::string contents(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(contents.data(), static_cast<std::streamsize>(size))) {
        throw failure(std::generic_category().message(errno));
    }
    return contents;
}

void replace_whole_file(const std::filesystem::path& path, std::string_view contents) {
    g_autoptr(GError) error = nullptr;
    if (g_file_set_contents(path.c_str(), contents.data(), static_cast<gssize>(contents.size()), &error) ==
        0) {
        throw Error(fmt::format("Cannot write {}: {}.", path.string(), error->message));
    }
}

}  // namespace ringscope
