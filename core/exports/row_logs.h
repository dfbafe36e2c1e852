#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <vector>

#include "core/exports/provenance.h"
#include "core/pipeline/result.h"
#include "core/recording/recording.h"
#include "core/timing/timing_row.h"

// Logs that keep every row of a long run in a nameless file in the cache folder, in constant memory.
// One thread adds rows, which never throws. Any other may save meanwhile without holding it up: `save` takes
// as long as the rows so far need, checks its path with check_outputs, writes FILE.meta.json too, and returns
// the number of rows. It throws Error.

namespace ringscope {

class RowSpool;

class TimingLog {
public:
    TimingLog();
    ~TimingLog();

    void add(const TimingRow& row);
    /// As CSV or, for .json, as a Chrome trace.
    std::int64_t save(const std::filesystem::path& path, bool overwrite, const Provenance& provenance) const;

private:
    std::unique_ptr<RowSpool> rows_;
};

/// For one list of ROIs: make a new log when they change.
class TraceLog {
public:
    explicit TraceLog(std::size_t roi_count);
    ~TraceLog();

    void add(const Measurements& frame);
    /// The columns are named after the ROIs in `provenance`. Markers, if there are any, get a last column.
    std::int64_t save(const std::filesystem::path& path, bool overwrite, const Provenance& provenance,
                      const std::vector<Marker>& markers) const;

private:
    std::size_t roi_count_;
    std::vector<double> record_;
    std::unique_ptr<RowSpool> rows_;
};

}  // namespace ringscope
