#pragma once

#include <filesystem>
#include <string>

namespace ringscope {

struct BenchOptions {
    std::string device = "auto";
    bool quick = false;
    std::string study;  ///< Empty: the cases and, unless `quick`, the five studies of transfers and launches.
    std::filesystem::path report;
    bool overwrite = false;
};

/// `ringscope bench`: prints its tables as they are measured. Throws Error.
void run_bench(const BenchOptions& options);

}  // namespace ringscope
