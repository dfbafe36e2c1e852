#pragma once

#include <filesystem>

namespace ringscope {

/// Files that a run writes as it goes, a row or a page for every processed frame. Empty: not wanted.
struct ExportPaths {
    std::filesystem::path values;
    std::filesystem::path rendered;
    std::filesystem::path stats;
    std::filesystem::path histogram;
    std::filesystem::path traces;
    std::filesystem::path timing;
    bool overwrite = false;
};

}  // namespace ringscope
