#pragma once

#include <atomic>
#include <deque>

#include "core/exports/export_table.h"
#include "core/exports/provenance_document.h"
#include "core/files/disk_reserve.h"

namespace ringscope {

/// One export together with its FILE.meta.json, which says how far the export got, and why no further.
/// Any call may wait for the disk, and none throws: the first failure is kept, and no frame is taken after
/// it. One thread makes the calls, and any may read the progress.
class ExportFile {
public:
    /// Frames reach the file at least this often, so that a kill costs less than a second.
    static constexpr std::chrono::milliseconds flush_interval{400};

    struct Progress {
        std::atomic<std::int64_t> saved = 0;  ///< Frames in the file.
        std::atomic<std::int64_t> last_frame = 0;
        std::atomic<bool> failed = false;
    };

    /// Checks the path as check_outputs does. FILE.meta.json is replaced only once FILE has been.
    void open(const ExportKind& kind, const std::filesystem::path& path, bool overwrite,
              const Provenance& at_start);

    void note_change(std::int64_t frame, const Provenance& provenance);
    /// A replay's markers need no call, and one that is known already changes nothing.
    void note_marker(const Marker& marker);
    void take(const FrameResult& result);
    void take_timing(const TimingRow& row);
    /// If they have no frame, the export fails because of `trouble`.
    void take_projections(const Projections& projections, std::optional<ProjectionKind> saved,
                          const std::string& trouble);
    /// Lists these frames, both included, as missing from the export.
    void note_lost(std::int64_t first, std::int64_t last);
    void note_repeats_skipped(std::int64_t count);
    void flush_if_due();
    /// `shortfall` is empty, or says why the export lacks frames though no call failed.
    void finish(const std::string& shortfall = {});

    const Progress& progress() const { return progress_; }
    /// After `finish`: what went wrong, with the frame at which the file ends. Empty if nothing did.
    const std::string& failure() const { return failure_; }
    /// After `finish`: where the file is, since its folder may have moved.
    const std::filesystem::path& final_path() const { return final_path_; }

private:
    template <typename Step>
    void attempt(const Step& step);
    template <typename Step>
    void take_frame(std::int64_t frame, const Step& write);
    void note_markers_of(const Provenance& provenance);
    void save_changed_document();
    void save_document();

    std::optional<OutputPath> path_;
    std::filesystem::path final_path_;
    std::optional<ProvenanceDocument> document_;
    std::unique_ptr<ExportFormat> format_;
    std::optional<DiskReserve> reserve_;
    /// The first and the last of each run, since some exports save nothing until their end.
    std::deque<std::pair<std::int64_t, std::int64_t>> unsaved_frames_;
    std::multimap<std::int64_t, Marker> markers_;  ///< By frame.
    Clock::time_point flushed_ = Clock::now();
    Progress progress_;
    std::string failure_;
    std::int64_t incomplete_sets_ = 0;
    bool document_changed_ = true;
    bool has_saved_document_ = false;
    bool is_gone_ = false;
};

/// "It ends with frame 12.", or that it has none.
std::string where_it_ends(const ExportFile::Progress& progress);

}  // namespace ringscope
