#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace ringscope::test {

/// A folder that is removed with its contents at the end of the test.
class TempDir {
public:
    TempDir();
    ~TempDir();
    TempDir(const TempDir&) = delete;
    TempDir& operator=(const TempDir&) = delete;

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view contents);

/// A file in the folder of public recordings, $RINGSCOPE_SHARED/data. Empty where that is absent: skip.
std::optional<std::filesystem::path> shared_data(const std::filesystem::path& name);

}  // namespace ringscope::test
