#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/files/csv_file.h"
#include "core/files/disk_reserve.h"
#include "core/files/tiff_stack_writer.h"
#include "core/frame/shared_frame.h"
#include "core/recording/frames_table.h"
#include "core/recording/ome_companion.h"
#include "core/recording/run_json.h"

namespace ringscope {

struct QueuedFrame {
    SharedSlot slot;  ///< Processing may be reading it too.
    FrameStamp stamp;
    FrameGap gap;
};

/// `wanted` if no file of a recording of that name exists, or else the first free of run-2.tif, run-3.tif...
std::filesystem::path unused_recording_path(const std::filesystem::path& wanted);

/// The files of one recording. A row follows its page, so whenever the program dies, every frame in the table
/// is in the stack. The paths must have passed check_outputs. Throws Error.
class RecordingFiles {
public:
    /// A power failure may lose one second at most. This is half of that, because the sync itself takes time.
    static constexpr std::chrono::milliseconds sync_interval{500};

    /// Creates the side files. `notes` say what was in force at `first`.
    RecordingFiles(const OutputPath& path, const RecordingOptions& options, const SourceInfo& source,
                   const FrameStamp& first, std::span<const SettingsNote> notes, std::uint64_t part_bytes);

    void append(std::span<const QueuedFrame> frames);
    RunJson& run_json() { return run_json_; }
    /// Returns whether a sync was due. It is also when a deleted file is noticed.
    bool sync_if_due();
    /// Works after a failure and on a full disk too. If no frame was recorded, it removes the side files.
    void finish(RunAccount account);

    std::int64_t recorded() const { return recorded_; }
    /// After `finish`: whether some of the recorded frames were deleted, or are no longer under their name.
    bool are_frames_gone() const { return frames_are_gone_; }

private:
    OutputPath path_;
    FrameFormat format_;
    CsvFile table_;
    TiffStackWriter stack_;
    RunJson run_json_;
    OmeCompanion companion_;
    std::optional<DiskReserve> reserve_;
    Seconds unix_minus_steady_;  ///< Fixed once, so that host times never jump.
    Clock::time_point synced_ = Clock::now();
    std::int64_t recorded_ = 0;
    std::int64_t recorded_at_sync_ = 0;
    bool frames_are_gone_ = false;
    std::vector<ImageView> pages_;
};

}  // namespace ringscope
