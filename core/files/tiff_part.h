#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/clock.h"
#include "core/files/output_file.h"
#include "core/files/stack_files.h"
#include "core/frame/image.h"

namespace ringscope {

struct StackScale {
    std::optional<double> pixel_size_um;
    std::optional<Seconds> frame_interval;
    double pixel_aspect = 1;  ///< A pixel's height over its width.
    int channels = 1;         ///< Pages for each time point. They are always appended together.
};

/// One uncompressed multi-page TIFF that is valid at every instant: it gets its name with its first page, and
/// a page is linked only once it is whole. libtiff links a directory before it writes it, so is not used.
///
///     header, description | directory, pixels | directory, pixels | ...
class TiffPart {
public:
    TiffPart(const OutputPath& path, bool overwrite, const FrameFormat& format, const StackScale& calibration,
             const StackMark& mark);

    /// How many more pages, in whole time points, keep the file within `limit_bytes`.
    std::size_t room(std::uint64_t limit_bytes) const;
    /// All pages or none. Each has the format given at the start.
    void append(std::span<const ImageView> pages);
    /// Tells ImageJ how many time points there are.
    void complete();

    std::int64_t pages() const { return pages_; }
    OutputFile& file() { return file_; }

private:
    std::string description(bool with_count) const;
    void add_directory(std::uint32_t pixels_at, bool is_first, std::uint32_t next_at);
    std::uint64_t padding_bytes() const;
    std::uint64_t stride_bytes() const;

    OutputFile file_;
    FrameFormat format_;
    StackScale calibration_;
    StackMark mark_;
    std::int64_t pages_ = 0;
    std::uint64_t link_at_ = 0;  ///< Where the offset of the next directory goes.
    std::string headers_;        ///< What precedes the pixels of each page being appended.
    std::vector<iovec> pieces_;
};

}  // namespace ringscope
