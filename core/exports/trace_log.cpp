#include "core/exports/trace_log.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>

#include "core/exports/event_tables.h"
#include "core/exports/output_guard.h"
#include "core/exports/provenance_document.h"
#include "core/exports/row_spool.h"
#include "core/exports/tables.h"
#include "core/traces/chosen_traces.h"
#include "core/traces/trace_rois.h"

namespace ringscope {
namespace {

// A record is doubles, with NaN for empty: the frame, its time and the four numbers of its shift, and then
// each column's result, raw mean and perhaps neuropil.
constexpr std::size_t trace_record_head = 6;

void encode_trace_record(const MeansRow& row, bool with_neuropil, std::vector<double>& record) {
    constexpr double empty = std::numeric_limits<double>::quiet_NaN();
    const Shift shift = row.shift.value_or(Shift{.dx = empty});
    record = {static_cast<double>(row.frame),
              row.time ? row.time->count() : empty,
              shift.dx,
              shift.dy,
              shift.score.value_or(empty),
              shift.at_limit ? 1.0 : 0.0};
    for (const RoiMeans& means : row.means) {
        record.insert(record.end(), {means.result.value_or(empty), means.raw.value_or(empty)});
        if (with_neuropil) record.push_back(means.neuropil.value_or(empty));
    }
}

MeansRow decode_trace_record(const std::vector<double>& record, bool with_neuropil) {
    const auto cell = [&](std::size_t at) {
        return std::isnan(record[at]) ? std::nullopt : std::optional(record[at]);
    };
    MeansRow row{.frame = static_cast<std::int64_t>(record[0])};
    if (cell(1)) row.time = Seconds(record[1]);
    if (cell(2)) row.shift = Shift{record[2], record[3], cell(4), record[5] != 0};
    for (std::size_t at = trace_record_head; at < record.size(); at += with_neuropil ? 3 : 2)
        row.means.push_back({cell(at), cell(at + 1), with_neuropil ? cell(at + 2) : std::nullopt});
    return row;
}

class MarkerColumn {
public:
    explicit MarkerColumn(const std::vector<Marker>& markers) {
        for (const Marker& marker : markers) labels_.emplace(marker.frame, marker.label);
    }

    /// For each row in turn. A marker on a frame that was dropped goes to the next row.
    std::string text_for(std::int64_t frame) {
        auto label = labels_.lower_bound(previous_ && *previous_ < frame ? *previous_ + 1 : frame);
        previous_ = frame;
        std::vector<std::string_view> here;
        for (; label != labels_.end() && label->first <= frame; ++label) here.emplace_back(label->second);
        return fmt::to_string(fmt::join(here, " / "));
    }

private:
    std::multimap<std::int64_t, std::string> labels_;
    std::optional<std::int64_t> previous_;
};

}  // namespace

Provenance TraceLog::Note::whole() const {
    Provenance with_rois = provenance;
    with_rois.settings.rois = *rois;
    return with_rois;
}

void TraceLog::note_change(std::int64_t frame, const Provenance& provenance) {
    const Settings& settings = provenance.settings;
    const std::scoped_lock lock(mutex_);
    contents_.rows.note_change(provenance, std::bind_front(&TraceLog::spool, this));

    std::vector<Note>& notes = contents_.notes;
    const bool same_rois = !notes.empty() && *notes.back().rois == settings.rois;
    Note note{frame, provenance,
              same_rois ? notes.back().rois : std::make_shared<const std::vector<Roi>>(settings.rois)};
    note.provenance.settings.rois = std::vector<Roi>();
    note.provenance.baseline.reset();
    if (!std::exchange(has_row_since_note_, false) && !notes.empty()) notes.pop_back();
    notes.push_back(std::move(note));
}

void TraceLog::add(const Measurements& frame) {
    const std::scoped_lock lock(mutex_);
    has_row_since_note_ = true;
    contents_.rows.add(frame, std::bind_front(&TraceLog::spool, this));
}

void TraceLog::note_repeat() {
    const std::scoped_lock lock(mutex_);
    ++contents_.repeats_skipped;
}

void TraceLog::spool(const MeansRow& row) {
    std::vector<Stretch>& stretches = contents_.stretches;
    const bool with_neuropil =
        (!stretches.empty() && stretches.back().with_neuropil) ||
        std::ranges::any_of(row.means, [](const RoiMeans& means) { return means.neuropil.has_value(); });
    encode_trace_record(row, with_neuropil, record_);
    const auto bytes = std::as_bytes(std::span(record_));
    if (stretches.empty() || stretches.back().cells != record_.size() ||
        stretches.back().with_neuropil != with_neuropil)
        stretches.push_back({std::make_shared<RowSpool>(bytes.size()), record_.size(), with_neuropil});
    stretches.back().rows->append(bytes);
    ++stretches.back().count;
}

TraceLog::Contents TraceLog::contents() const {
    const std::scoped_lock lock(mutex_);
    return contents_;
}

void TraceLog::Contents::read_rows(const TraceRows::Take& take) {
    for (const Stretch& stretch : stretches) {
        std::vector<double> record(stretch.cells);
        std::int64_t visited = 0;
        stretch.rows->for_each([&](std::span<const std::byte> bytes) {
            if (++visited > stretch.count) return;  // It was added after this copy was made.
            std::memcpy(record.data(), bytes.data(), bytes.size());
            take(decode_trace_record(record, stretch.with_neuropil));
        });
    }
    rows.flush(take);
}

TraceSet TraceLog::Contents::read_traces(TraceCollector::BaselineFrames baseline_frames) {
    const Settings newest = notes.back().whole().settings;
    TraceSet set;
    read_rows([&](const MeansRow& row) { append_row(set, row); });
    finish_traces(set, rows, newest, baseline_frames);
    return with_traces_of(std::move(set), all_trace_rois(newest));
}

std::int64_t TraceLog::Contents::write_traces(CsvFile& table, const std::vector<Marker>& markers) {
    const Settings newest = notes.back().whole().settings;
    const TraceColumns columns = TraceColumns::of(newest);
    const RoiOrder kept = match_rois(rows.rois(), all_trace_rois(newest));
    MarkerColumn marker_column(markers);
    columns.write_header(table);
    if (!markers.empty()) table.plain("marker");
    table.end_row();

    std::int64_t count = 0;
    read_rows([&](const MeansRow& row) {
        columns.write_cells(table, row.frame, row.time, reordered(row.means, kept));
        if (!markers.empty()) table.text(marker_column.text_for(row.frame));
        table.end_row();
        ++count;
    });
    return count;
}

TraceSet TraceLog::traces(TraceCollector::BaselineFrames baseline_frames) const {
    Contents copy = contents();
    TraceSet set = copy.read_traces(baseline_frames);
    for (const Stretch& stretch : copy.stretches) require_whole_log("The log of the traces", *stretch.rows);
    return set;
}

std::int64_t TraceLog::save(const std::filesystem::path& path, bool overwrite,
                            const std::vector<Marker>& markers, TraceTable table) const {
    Contents copy = contents();
    ProvenanceDocument document(copy.notes.front().whole());
    for (const Note& note : std::span(copy.notes).subspan(1)) document.note_change(note.frame, note.whole());
    const Provenance newest = copy.notes.back().whole();
    if (newest.settings.process.skip_repeats) document.root()["repeats_skipped"] = copy.repeats_skipped;
    check_outputs({{path, Output::Kind::table}}, inputs_of(newest.settings), overwrite);

    CsvFile file(path, overwrite);
    std::int64_t count = 0;
    if (table == TraceTable::traces) {
        count = copy.write_traces(file, markers);
    } else {
        const TraceSet set = copy.read_traces(TraceCollector::BaselineFrames::empty);
        (table == TraceTable::events ? write_events : write_summary)(file, set, newest);
        count = std::ssize(set.frames);
    }
    file.close();
    document.save_beside(path);
    for (const Stretch& stretch : copy.stretches) require_whole_log(path, *stretch.rows);
    return count;
}

}  // namespace ringscope
