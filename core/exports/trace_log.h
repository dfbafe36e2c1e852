#pragma once

#include <mutex>

#include "core/exports/row_logs.h"
#include "core/files/csv_file.h"
#include "core/recording/recording.h"
#include "core/traces/trace_collector.h"

namespace ringscope {

enum class TraceTable : std::uint8_t { traces, events, summary };

/// A log of ROI means, as row_logs.h describes them.
/// The ROIs may change between rows. A saved table has the newest, whose traces are empty for the frames
/// before they were drawn, and its metadata lists each change.
class TraceLog {
public:
    /// What is in force from `frame` on. It must come before the first row.
    void note_change(std::int64_t frame, const Provenance& provenance);
    void add(const Measurements& frame);
    void note_repeat();
    /// Markers, if there are any, get a last column of the traces.
    std::int64_t save(const std::filesystem::path& path, bool overwrite, const std::vector<Marker>& markers,
                      TraceTable table = TraceTable::traces) const;
    /// It takes as long as saving. Throws Error.
    TraceSet traces(TraceCollector::BaselineFrames baseline_frames) const;

private:
    /// Rows that have the same number of cells.
    struct Stretch {
        std::shared_ptr<RowSpool> rows;
        std::size_t cells = 0;
        bool with_neuropil = false;
        std::int64_t count = 0;
    };
    struct Note {
        std::int64_t frame = 0;
        Provenance provenance;                         ///< Without its ROIs,
        std::shared_ptr<const std::vector<Roi>> rois;  ///< which notes share while they stay the same.

        Provenance whole() const;
    };
    /// What a reader copies, so that rows can be added meanwhile.
    struct Contents {
        TraceRows rows;  ///< It keeps the columns of deleted ROIs, since Undo may bring them back.
        std::vector<Stretch> stretches;
        std::vector<Note> notes;
        std::int64_t repeats_skipped = 0;

        /// Once only.
        void read_rows(const TraceRows::Take& take);
        TraceSet read_traces(TraceCollector::BaselineFrames baseline_frames);
        std::int64_t write_traces(CsvFile& table, const std::vector<Marker>& markers);
    };

    void spool(const MeansRow& row);
    Contents contents() const;

    mutable std::mutex mutex_;
    Contents contents_;
    bool has_row_since_note_ = false;
    std::vector<double> record_;
};

}  // namespace ringscope
