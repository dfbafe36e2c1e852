#include <glib.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/rois/curves.h"
#include "core/rois/roi_codec.h"
#include "core/rois/roi_layout.h"

namespace ringscope {
namespace {

/// Writes fields by offset, and grows to hold them.
struct RoiRecord {
    std::string bytes = std::string(roi_layout::magic).append(roi_layout::header_bytes - 4, '\0');

    template <typename Whole>
    void put(std::size_t at, std::size_t size, Whole value) {
        bytes.resize(std::max(bytes.size(), at + size));
        auto bits = static_cast<std::uint32_t>(value);
        for (std::size_t i = size; i-- > 0; bits >>= 8U) bytes[at + i] = static_cast<char>(bits & 0xffU);
    }
    void put_real(std::size_t at, double value) {
        put(at, 4, std::bit_cast<std::uint32_t>(static_cast<float>(value)));
    }
    void append_real(double value) { put_real(bytes.size(), value); }
};

/// Whether 16-bit coordinates, and distances between them, lose nothing.
bool fits_whole_coordinates(const Outline& outline) {
    const auto fits = [](double value) {
        return value == std::floor(value) && value >= roi_layout::lowest_coordinate && value <= 32767;
    };
    return std::all_of(outline.begin(), outline.end(),
                       [&](auto point) { return fits(point.x) && fits(point.y); });
}

void put_roi_box(RoiRecord& record, const Roi& roi) {
    record.put(roi_layout::type, 1,
               roi.shape == RoiShape::oval ? roi_layout::Type::oval : roi_layout::Type::rectangle);
    const Box box = bounds_of(roi.outlines);
    if (fits_whole_coordinates(roi.outlines.front())) return;
    record.put(roi_layout::options, 2, roi_layout::subpixel);
    std::size_t at = roi_layout::four_floats;
    for (const double value : {box.min.x, box.min.y, box.width(), box.height()}) {
        record.put_real(at, value);
        at += 4;
    }
}

void put_roi_points(RoiRecord& record, const Roi& roi, const Vertex& corner) {
    const Outline& outline = roi.outlines.front();
    record.put(roi_layout::type, 1,
               roi.shape == RoiShape::polygon ? roi_layout::Type::polygon : roi_layout::Type::freehand);
    record.put(roi_layout::point_count, 2, outline.size());
    for (const auto axis : {&Vertex::x, &Vertex::y}) {
        for (const Vertex& point : outline) {
            record.put(record.bytes.size(), 2, std::lround(point.*axis - corner.*axis));
        }
    }
    if (fits_whole_coordinates(outline)) return;
    record.put(roi_layout::options, 2, roi_layout::subpixel);
    for (const auto axis : {&Vertex::x, &Vertex::y}) {
        for (const Vertex& point : outline) record.append_real(point.*axis);
    }
}

void put_roi_path(RoiRecord& record, const Roi& roi) {
    record.put(roi_layout::type, 1, roi_layout::Type::rectangle);
    const auto put_step = [&](PathCommand command, const Vertex& point) {
        for (const double value : {static_cast<double>(command), point.x, point.y}) record.append_real(value);
    };
    for (const Outline& outline : roi.outlines) {
        if (outline.empty()) continue;
        put_step(PathCommand::move, outline.front());
        for (std::size_t i = 1; i < outline.size(); ++i) put_step(PathCommand::line, outline[i]);
        record.append_real(static_cast<double>(PathCommand::close));
    }
    // With no path at all it would read as a rectangle.
    if (record.bytes.size() == roi_layout::header_bytes) put_step(PathCommand::move, {});
    record.put(roi_layout::path_floats, 4, (record.bytes.size() - roi_layout::header_bytes) / 4);
}

void put_roi_name(RoiRecord& record, const std::string& name) {
    gsize size = 0;
    g_autofree char* utf16 = g_convert(name.c_str(), -1, "UTF-16BE", "UTF-8", nullptr, &size, nullptr);
    const std::size_t header = record.bytes.size();
    record.put(roi_layout::second_header, 4, header);
    record.bytes.resize(header + roi_layout::header_bytes);
    if (utf16 == nullptr) return;
    record.put(header + roi_layout::name_offset, 4, record.bytes.size());
    record.put(header + roi_layout::name_length, 4, size / 2);
    record.bytes.append(utf16, size);
}

}  // namespace

std::string encode_roi(const Roi& roi) {
    const Box box = bounds_of(roi.outlines);
    const Vertex corner{std::floor(box.min.x), std::floor(box.min.y)};
    RoiRecord record;
    record.put(roi_layout::version, 2, roi_layout::version_written);
    record.put(roi_layout::left, 2, std::lround(corner.x));
    record.put(roi_layout::top, 2, std::lround(corner.y));
    record.put(roi_layout::right, 2, std::lround(std::ceil(box.max.x)));
    record.put(roi_layout::bottom, 2, std::lround(std::ceil(box.max.y)));
    if (has_two_corners(roi.shape)) {
        put_roi_box(record, roi);
    } else if (roi.shape == RoiShape::composite || roi.outlines[0].empty() ||
               roi.outlines[0].size() > 65535) {
        put_roi_path(record, roi);
    } else {
        put_roi_points(record, roi, corner);
    }
    put_roi_name(record, roi.name);
    return std::move(record.bytes);
}

}  // namespace ringscope
