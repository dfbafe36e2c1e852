#pragma once

#include <filesystem>
#include <memory>

#include "core/timing/timing_row.h"

namespace ringscope {

/// Where timing rows are exported. Throws Error.
class TimingFile {
public:
    /// A Chrome trace for .json, and otherwise CSV.
    static std::unique_ptr<TimingFile> create(const std::filesystem::path& path, bool overwrite);

    virtual ~TimingFile() = default;
    virtual void write(const TimingRow& row) = 0;
    virtual void finish() = 0;
};

}  // namespace ringscope
