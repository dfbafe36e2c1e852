#include <algorithm>
#include <fstream>

#include "core/exports/export_format.h"
#include "core/exports/tables.h"
#include "core/traces/trace_rows.h"

namespace ringscope {
namespace {

/// A row of a table with the columns `before`, with empty cells for those that `after` adds.
std::string widened_trace_row(std::string_view row, const TraceColumns& before, const TraceColumns& after) {
    // The rows hold only numbers, so every comma begins a cell.
    std::string wider;
    const auto copy_cells = [&](std::size_t count) {
        std::size_t end = 0;
        for (std::size_t cell = 0; cell < count; ++cell) end = std::min(row.find(',', end + 1), row.size());
        wider += std::exchange(row, row.substr(end)).substr(0, end);
    };
    copy_cells(2);
    for (const auto& [had, has] : {std::pair(true, true), std::pair(before.with_raw, after.with_raw),
                                   std::pair(before.with_neuropil, after.with_neuropil)}) {
        const std::size_t kept = had ? before.names.size() : 0;
        copy_cells(kept);
        if (has) wider.append(after.names.size() - kept, ',');
    }
    return wider;
}

/// The header waits for the first row, since the ROIs may change until then. After that columns are only
/// added or renamed, by writing the file anew.
class TracesTable final : public ExportFormat {
public:
    TracesTable(const OutputPath& path, bool overwrite)
        : path_(path), table_(std::in_place, path, overwrite) {}

    void note_change(const Provenance& provenance) override {
        rows_.note_change(provenance, write_row_);
        const TraceColumns needed = TraceColumns::of(provenance.settings);
        TraceColumns columns =
            TraceColumns::of(rows_.rois(), needed.with_raw || (has_header_ && columns_.with_raw),
                             needed.with_neuropil || (has_header_ && columns_.with_neuropil));
        if (has_header_ && columns != columns_) rewrite_with(columns);
        columns_ = std::move(columns);
    }

    void take(const FrameResult& result) override {
        write_header_once();
        rows_.add(result.measurements, write_row_);
    }

    void flush() override {
        table_->file().check_still_there();
        table_->flush();
    }
    void finish() override {
        write_header_once();
        rows_.flush(write_row_);
        table_->close();
    }
    std::int64_t saved() const override { return table_->saved(); }

private:
    void write_header_once() {
        if (std::exchange(has_header_, true)) return;
        columns_.write_header(*table_);
        table_->next_row();
    }

    /// The old file stays whole until the new one takes its name.
    void rewrite_with(const TraceColumns& columns) {
        if (table_->file().is_stream()) {
            if (columns.cells_per_row() == columns_.cells_per_row()) return;
            throw Error("Cannot go on with " + path_.now().string() +
                        ": the ROIs or the operation changed, and a pipe cannot get more columns.");
        }
        table_->close();
        const std::filesystem::path path = canonical(path_.now());
        std::ifstream old(path);
        std::string row;
        std::ptrdiff_t header_lines = 1;
        for (const std::string& name : columns_.names)
            header_lines += std::ranges::count(name, '\n') * columns_.cells_per_roi();
        while (header_lines-- > 0) std::getline(old, row);

        CsvFile wider(OutputFile::unpublished(path, true));
        columns.write_header(wider);
        wider.next_row();
        while (std::getline(old, row)) wider.plain(widened_trace_row(row, columns_, columns)).end_row();
        wider.flush();
        if (wider.saved() != table_->saved())
            throw Error("Cannot add columns to " + path.string() + ": its rows cannot be read back.");
        wider.file().publish();
        table_.emplace(std::move(wider));
    }

    OutputPath path_;
    std::optional<CsvFile> table_;
    TraceRows rows_;
    const TraceRows::Take write_row_ = [this](const MeansRow& row) {
        columns_.write_cells(*table_, row.frame, row.time, row.means);
        table_->end_row();
    };
    TraceColumns columns_;
    bool has_header_ = false;
};

}  // namespace

std::unique_ptr<ExportFormat> make_traces_table(const OutputPath& path, bool overwrite) {
    return std::make_unique<TracesTable>(path, overwrite);
}

}  // namespace ringscope
