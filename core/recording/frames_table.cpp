#include "core/recording/frames_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <limits>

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

}  // namespace

void write_frames_header(CsvFile& table) {
    table.plain("frame,sequence,host_time_s,source_time_s,source_clock,lost_before,lost_why");
    table.plain("lost_source,lost_recorder,camera_frame,part,page").end_row();
}

void write_frames_row(CsvFile& table, const FrameRow& row) {
    table.integer(row.frame).integer(row.stamp.number).seconds(row.unix_time).seconds(row.stamp.time);
    table.plain(source_clock_name(row.stamp.clock));
    table.integer(row.gap.lost_by_source + row.gap.lost_by_recorder).plain(causes_of_gap(row.gap));
    table.integer(row.gap.lost_by_source).integer(row.gap.lost_by_recorder);
    table.plain(row.stamp.camera_number ? fmt::to_string(*row.stamp.camera_number) : "");
    table.integer(row.part).integer(row.page).end_row();
}

std::optional<ListedFrames> read_frames_table(const std::filesystem::path& path) {
    std::ifstream file(path);
    std::string line;
    std::vector<std::string_view> cells;
    if (!std::getline(file, line)) return std::nullopt;
    split_frames_row(line, cells);
    const auto column = [&](std::string_view name) {
        return static_cast<std::size_t>(std::find(cells.begin(), cells.end(), name) - cells.begin());
    };
    const std::size_t columns = cells.size();
    const std::size_t sequence_column = column("sequence");
    const std::size_t time_column = column("source_time_s");
    const std::size_t part_column = column("part");
    const std::size_t page_column = column("page");
    if (std::max({sequence_column, time_column, part_column, page_column}) == columns) return std::nullopt;
    const std::size_t host_column = column("host_time_s");

    ListedFrames parts;
    while (std::getline(file, line)) {
        split_frames_row(line, cells);
        if (cells.size() == 1 && cells[0].empty()) continue;
        std::size_t part = 0;
        std::size_t page = 0;
        std::int64_t sequence = 0;
        double time = std::numeric_limits<double>::quiet_NaN();
        const bool is_whole = cells.size() == columns && parse_frames_cell(cells[part_column], part) &&
                              parse_frames_cell(cells[page_column], page) &&
                              parse_frames_cell(cells[sequence_column], sequence) &&
                              (cells[time_column].empty() || parse_frames_cell(cells[time_column], time));
        if (is_whole && part == parts.size() && page == 0) parts.emplace_back();
        if (!is_whole || parts.empty() || part != parts.size() - 1 || page != parts.back().size() ||
            std::isinf(time)) {
            return file.eof() ? std::optional(std::move(parts)) : std::nullopt;
        }
        parts.back().push_back({sequence, time});
        if (host_column < columns) parse_frames_cell(cells[host_column], parts.back().back().host_time_s);
    }
    return parts;
}

}  // namespace ringscope
