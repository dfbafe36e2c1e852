#include "core/analysis/lut_file.h"

#include <fmt/format.h>
#include <glib.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>
#include <vector>

#include "core/base/error.h"

namespace ringscope {
namespace {

constexpr std::size_t lut_entries = 256;

/// All reds, then all greens, then all blues.
ColourMap planar_lut(std::string_view planes, std::size_t count) {
    const auto at = [&](std::size_t i) { return static_cast<std::uint8_t>(planes[i]); };
    std::vector<Rgb> colours(count);
    for (std::size_t i = 0; i < count; ++i) colours[i] = {at(i), at(count + i), at(2 * count + i)};
    return stretch_colours(colours);
}

ColourMap nih_image_lut(std::string_view bytes) {
    constexpr std::size_t header_bytes = 32;
    if (bytes.size() < header_bytes) throw Error("it is cut short");
    const std::size_t count =
        std::size_t{static_cast<std::uint8_t>(bytes[6])} << 8U | static_cast<std::uint8_t>(bytes[7]);
    if (count == 0 || count > lut_entries) {
        throw Error(fmt::format("it claims {} colours, and a LUT has 1 to 256", count));
    }
    if (bytes.size() < header_bytes + 3 * count) throw Error("it is cut short");
    return planar_lut(bytes.substr(header_bytes), count);
}

/// Removes the first line from `text`, whichever of CR, LF and CRLF ends it.
std::string_view take_lut_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    return line;
}

struct LutRow {
    std::size_t line = 0;
    std::vector<double> numbers;
    bool has_words = false;
    std::string channels;  ///< The initials of the cells that name a channel: "rgb" in a usual heading.

    bool is_colour() const { return !has_words && (numbers.size() == 3 || numbers.size() == 4); }
};

std::string_view channel_named(std::string_view cell) {
    for (const std::string_view name : {"red", "green", "blue"}) {
        const bool fits = cell.size() == 1 || cell.size() == name.size();
        if (fits && g_ascii_strncasecmp(cell.data(), name.data(), cell.size()) == 0) return name.substr(0, 1);
    }
    return {};
}

LutRow parse_lut_row(std::string_view text, std::size_t line) {
    constexpr std::string_view separators =
        " \t,;|\"\x1a\xc2\xa0";  // With DOS's end mark and no-break space.
    LutRow row{line};
    text = text.substr(0, text.find('#'));
    for (std::size_t start = 0; (start = text.find_first_not_of(separators)) != std::string_view::npos;) {
        text.remove_prefix(start);
        const std::string_view cell = text.substr(0, text.find_first_of(separators));
        text.remove_prefix(cell.size());
        double number = 0;
        const char* const end = cell.data() + cell.size();
        const auto parsed = std::from_chars(cell.data() + (cell.front() == '+' ? 1 : 0), end, number);
        row.has_words = row.has_words || parsed.ec != std::errc{} || parsed.ptr != end;
        row.numbers.push_back(number);
        row.channels += channel_named(cell);
    }
    return row;
}

/// The rows of the table, without any titles above it and notes below it.
std::vector<LutRow> lut_table(std::string_view text) {
    std::vector<LutRow> rows;
    LutRow heading;
    for (std::size_t line = 1; !text.empty(); ++line) {
        LutRow row = parse_lut_row(take_lut_line(text), line);
        const bool outside_table = rows.empty() || rows.size() >= lut_entries;
        if (rows.empty() && row.has_words) heading = row;
        if (row.numbers.empty() || (outside_table && !row.is_colour())) continue;
        if (!row.is_colour()) throw Error(fmt::format("line {} is not red, green and blue as numbers", line));
        if (!rows.empty() && row.numbers.size() != rows.front().numbers.size()) {
            throw Error(fmt::format("line {} has {} numbers and line {} has {}", line, row.numbers.size(),
                                    rows.front().line, rows.front().numbers.size()));
        }
        rows.push_back(std::move(row));
    }
    if (rows.size() != lut_entries) {
        throw Error(fmt::format("it has {} rows of red, green and blue{}, and a text LUT needs 256",
                                rows.size(),
                                rows.empty() ? "" : fmt::format(" from line {} on", rows.front().line)));
    }
    const bool names_columns = heading.channels.size() > 1 && heading.numbers.size() <= 4;
    const bool lacks_one = heading.numbers.size() > rows.front().numbers.size();
    if (names_columns && (heading.channels != "rgb" || lacks_one)) {
        throw Error(fmt::format("the columns under line {} are not red, green and blue", heading.line));
    }
    return rows;
}

ColourMap text_lut(std::string_view text) {
    if (text.find('\0') != std::string_view::npos) {
        throw Error(fmt::format("it is neither UTF-8 text nor a binary LUT, which has 768 bytes and not {}",
                                text.size()));
    }
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    const std::vector<LutRow> rows = lut_table(text);
    ColourMap map;
    double brightest = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const LutRow& row = rows[i];
        if (row.numbers.size() == 4 && row.numbers[0] != rows[0].numbers[0] + static_cast<double>(i)) {
            throw Error(fmt::format("the first of four columns must count the rows, and line {} has {}",
                                    row.line, row.numbers[0]));
        }
        const auto level = [&](std::size_t channel) {
            const double value = row.numbers[row.numbers.size() - 3 + channel];
            if (std::isnan(value) || value < 0 || value >= 256) {
                throw Error(fmt::format("line {} has {}, and colours run from 0 to 255", row.line, value));
            }
            brightest = std::max(brightest, value);
            return static_cast<std::uint8_t>(value);
        };
        map[i] = {level(0), level(1), level(2)};
    }
    if (brightest > 0 && brightest <= 1) throw Error("its colours run from 0 to 1; multiply them by 255");
    return map;
}

}  // namespace

ColourMap parse_lut(std::string_view bytes) {
    if (bytes.empty()) throw Error("it is empty");
    if (bytes.starts_with("ICOL")) return nih_image_lut(bytes);
    // ImageJ also takes the first 768 of exactly 970 bytes.
    if (bytes.size() == 3 * lut_entries || bytes.size() == 970) return planar_lut(bytes, lut_entries);
    return text_lut(bytes);
}

ColourMap stretch_colours(std::span<const Rgb> colours) {
    ColourMap map;
    for (std::size_t i = 0; i < map.size(); ++i) {
        const std::size_t position = i * colours.size();  // In 256ths of a colour.
        const Rgb& from = colours[position / 256];
        const Rgb& to = colours[std::min(position / 256 + 1, colours.size() - 1)];
        const auto mix = [share = position % 256](std::size_t a, std::size_t b) {
            return static_cast<std::uint8_t>((a * (256 - share) + b * share) / 256);
        };
        map[i] = {mix(from.r, to.r), mix(from.g, to.g), mix(from.b, to.b)};
    }
    return map;
}

}  // namespace ringscope
