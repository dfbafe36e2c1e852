#include "core/recording/frames_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <limits>

#include "core/settings/settings.h"
#include "core/sources/channels/phase_doubt.h"

namespace ringscope {
namespace {

std::string_view source_clock_name(SourceClock clock) {
    switch (clock) {
        case SourceClock::none: return "";
        case SourceClock::file: return "file";
        case SourceClock::nominal: return "nominal";
        case SourceClock::stream: return "stream";
        case SourceClock::driver: return "driver";
        case SourceClock::camera: return "camera";
        case SourceClock::host: return "host";
    }
    return {};
}

std::string causes_of_gap(const FrameGap& gap) {
    std::vector<std::string_view> causes;
    if (gap.outage) causes.emplace_back("outage");
    if (gap.lost_by_source > 0) causes.emplace_back("source");
    if (gap.lost_by_recorder > 0) causes.emplace_back("recorder");
    return causes.empty() ? std::string() : fmt::to_string(fmt::join(causes, "+"));
}

void split_frames_row(std::string_view line, std::vector<std::string_view>& cells) {
    cells.clear();
    line = line.substr(0, line.find('\r'));
    for (std::size_t comma = line.find(','); comma != std::string_view::npos; comma = line.find(',')) {
        cells.push_back(line.substr(0, comma));
        line.remove_prefix(comma + 1);
    }
    cells.push_back(line);
}

template <typename Number>
bool parse_frames_cell(std::string_view cell, Number& value) {
    const auto parsed = std::from_chars(cell.data(), cell.data() + cell.size(), value);
    return parsed.ec == std::errc() && parsed.ptr == cell.data() + cell.size();
}

/// The cells of one row after another, by the names in the header.
class FramesRowCells {
public:
    explicit FramesRowCells(std::string header) : header_(std::move(header)) {
        split_frames_row(header_, names_);
    }
    FramesRowCells(const FramesRowCells&) = delete;
    FramesRowCells& operator=(const FramesRowCells&) = delete;

    /// `line` must outlive the use of its cells.
    void take(std::string_view line) { split_frames_row(line, cells_); }
    bool is_blank() const { return cells_.size() == 1 && cells_[0].empty(); }
    bool is_whole() const { return cells_.size() == names_.size(); }
    bool has(std::string_view name) const { return std::ranges::find(names_, name) != names_.end(); }
    /// Empty if there is no such column.
    std::string_view operator[](std::string_view name) const {
        const auto column = static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
        return column < cells_.size() ? cells_[column] : std::string_view();
    }

private:
    std::string header_;
    std::vector<std::string_view> names_;
    std::vector<std::string_view> cells_;
};

bool parse_frames_row(const FramesRowCells& cells, ListedFrame& frame) {
    frame.time_s = std::numeric_limits<double>::quiet_NaN();
    parse_frames_cell(cells["host_time_s"], frame.host_time_s);
    const std::string_view time = cells["source_time_s"];
    return parse_frames_cell(cells["sequence"], frame.sequence) &&
           (time.empty() || parse_frames_cell(time, frame.time_s)) && !std::isinf(frame.time_s);
}

bool parse_frames_row(const FramesRowCells& cells, CountedFrame& frame) {
    // No sum or product of such counts overflows.
    const auto is_count = [](std::int64_t value) { return value >= 0 && value < std::int64_t{1} << 60; };
    const auto count = [&](std::string_view name, std::int64_t& value) {
        return parse_frames_cell(cells[name], value) && is_count(value);
    };
    if (std::uint64_t number = 0; parse_frames_cell(cells["camera_frame"], number))
        frame.camera_number = number;
    frame.gap.outage = cells["lost_why"].starts_with("outage");
    if (!parse_frames_row(cells, frame.listed) || !is_count(frame.listed.sequence) ||
        !count("lost_source", frame.gap.lost_by_source) ||
        !count("lost_recorder", frame.gap.lost_by_recorder)) {
        return false;
    }
    if (!cells.has("set")) return true;
    const auto* cause =
        std::ranges::find(phase_doubt_causes, cells["doubt"], &Choice<PhaseDoubt::Cause>::name);
    if (cause == phase_doubt_causes.end()) return false;
    frame.doubt.cause = cause->value;
    return count("set", frame.set.emplace()) && count("cycle", frame.cycle) &&
           parse_frames_cell(cells["phase"], frame.phase) && frame.phase >= 0 && frame.phase < max_channels &&
           (!frame.doubt || count("doubt_from", frame.doubt.from));
}

template <typename Row>
std::optional<std::vector<std::vector<Row>>> read_frames_rows(const std::filesystem::path& path) {
    std::ifstream file(path);
    std::string line;
    if (!std::getline(file, line)) return std::nullopt;
    FramesRowCells cells(line);
    for (const char* name : {"sequence", "source_time_s", "part", "page"}) {
        if (!cells.has(name)) return std::nullopt;
    }
    std::vector<std::vector<Row>> parts;
    while (std::getline(file, line)) {
        cells.take(line);
        if (cells.is_blank()) continue;
        std::size_t part = 0;
        std::size_t page = 0;
        Row row;
        const bool is_whole = cells.is_whole() && parse_frames_cell(cells["part"], part) &&
                              parse_frames_cell(cells["page"], page) && parse_frames_row(cells, row);
        if (is_whole && part == parts.size() && page == 0) parts.emplace_back();
        if (!is_whole || parts.empty() || part != parts.size() - 1 || page != parts.back().size())
            return file.eof() ? std::optional(std::move(parts)) : std::nullopt;
        parts.back().push_back(row);
    }
    return parts;
}

}  // namespace

void write_frames_header(CsvFile& table, bool of_members) {
    table.plain("frame,sequence,host_time_s,source_time_s,source_clock,lost_before,lost_why");
    table.plain("lost_source,lost_recorder,camera_frame,part,page");
    if (of_members) table.plain("set,cycle,phase,doubt,doubt_from");
    table.end_row();
}

void write_frames_row(CsvFile& table, const FrameRow& row) {
    table.integer(row.frame).integer(row.stamp.sequence()).seconds(row.unix_time).seconds(row.stamp.time);
    table.plain(source_clock_name(row.stamp.clock));
    table.integer(row.gap.lost_by_source + row.gap.lost_by_recorder).plain(causes_of_gap(row.gap));
    table.integer(row.gap.lost_by_source).integer(row.gap.lost_by_recorder);
    table.plain(row.stamp.camera_number ? fmt::to_string(*row.stamp.camera_number) : "");
    table.integer(row.part).integer(row.page);
    if (const auto& member = row.stamp.member) {
        const PhaseDoubt& doubt = row.stamp.doubt;
        table.integer(row.stamp.number).integer(member->cycle).integer(member->phase);
        table.plain(name_in(phase_doubt_causes, doubt.cause));
        table.integer(doubt ? std::optional(doubt.from) : std::nullopt);
    }
    table.end_row();
}

std::optional<ListedFrames> read_frames_table(const std::filesystem::path& path) {
    return read_frames_rows<ListedFrame>(path);
}

std::optional<CountedFrames> read_counted_frames(const std::filesystem::path& path) {
    return read_frames_rows<CountedFrame>(path);
}

}  // namespace ringscope
