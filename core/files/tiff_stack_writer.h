#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>

#include "core/files/tiff_part.h"

namespace ringscope {

struct StackOptions {
    /// TIFF offsets have 32 bits, and FAT32 ends at the same size.
    static constexpr std::uint64_t largest_part_bytes = (std::uint64_t{1} << 32) - (std::uint64_t{1} << 20);

    bool overwrite = false;  ///< The later parts of a stack that was there are removed too.
    bool recording = false;  ///< Marked as one, and each full part is synced.
    StackScale calibration;
    std::uint64_t part_bytes = largest_part_bytes;
};

/// Frames of one format as run.tif, run_0001.tif and so on. No file exists before its first page, and the
/// stack is readable after any failure. Throws Error.
class TiffStackWriter {
public:
    TiffStackWriter(OutputPath first, const StackOptions& options);

    /// Appends as many of `pages` as fit into one part, at least one time point, and returns their number.
    std::size_t append(std::span<const ImageView> pages);
    /// Throws FileGone if any part is.
    void check_still_there();
    void start_writeback();
    void sync();
    void finish();

    int part() const { return part_index_; }  ///< That holds the last page.
    std::int64_t pages_in_part() const { return part_ ? part_->pages() : 0; }

private:
    void begin_part();

    OutputPath first_;
    StackOptions options_;
    std::optional<FrameFormat> format_;
    std::optional<TiffPart> part_;
    int part_index_ = -1;
    bool name_synced_ = false;
};

}  // namespace ringscope
