#include "tests/support/files.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace ringscope::test {

TempDir::TempDir() {
    std::string pattern = std::filesystem::temp_directory_path() / "ringscope-test-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
    path_ = pattern;
}

TempDir::~TempDir() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string read_file(const std::filesystem::path& path) {
    const std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + path.string());
    std::ostringstream contents;
    contents << file.rdbuf();
    return contents.str();
}

void write_file(const std::filesystem::path& path, std::string_view contents) {
    if (!(std::ofstream(path, std::ios::binary) << contents)) {
        throw std::runtime_error("cannot write " + path.string());
    }
}

std::optional<std::filesystem::path> shared_data(const std::filesystem::path& name) {
    const char* shared = std::getenv("RINGSCOPE_SHARED");
    if (shared == nullptr || !std::filesystem::is_directory(shared)) return std::nullopt;
    return std::filesystem::path(shared) / "data" / name;
}

}  // namespace ringscope::test
