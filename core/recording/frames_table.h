#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "core/files/csv_file.h"
#include "core/frame/frame.h"

// run.frames.csv: a row for each recorded frame.

namespace ringscope {

/// What happened between a recorded frame and the one before.
struct FrameGap {
    std::int64_t lost_by_source = 0;
    std::int64_t lost_by_recorder = 0;
    bool outage = false;
};

struct FrameRow {
    std::int64_t frame = 0;
    FrameStamp stamp;
    Seconds unix_time{};
    FrameGap gap;
    int part = 0;
    std::int64_t page = 0;
};

/// The rows of the members of sets have more columns.
void write_frames_header(CsvFile& table, bool of_members);
void write_frames_row(CsvFile& table, const FrameRow& row);

struct ListedFrame {
    std::int64_t sequence = 0;
    double time_s = 0;       ///< The source's; NaN if it had none.
    double host_time_s = 0;  ///< Since 1970; 0 if the table does not say.
};

/// By part and page.
using ListedFrames = std::vector<std::vector<ListedFrame>>;

/// Nothing if the file is absent or damaged. A last row that a kill cut short is left out.
std::optional<ListedFrames> read_frames_table(const std::filesystem::path& path);

/// A row with all that tells which light its frame had.
struct CountedFrame {
    ListedFrame listed;
    FrameGap gap;
    std::optional<std::uint64_t> camera_number;
    // The rest is there only if the live run made sets. See SetMember.
    std::optional<std::int64_t> set;
    std::int64_t cycle = 0;
    int phase = 0;
    PhaseDoubt doubt;
};
using CountedFrames = std::vector<std::vector<CountedFrame>>;

/// As read_frames_table.
std::optional<CountedFrames> read_counted_frames(const std::filesystem::path& path);

}  // namespace ringscope
