#include <fmt/format.h>
#include <glib.h>

#include <algorithm>
#include <bit>

#include "core/rois/curves.h"
#include "core/rois/roi_codec.h"
#include "core/rois/roi_layout.h"
#include "core/rois/roi_limits.h"

namespace ringscope {
namespace {

/// Reads fields by offset, and throws where the file ends first.
class RoiFields {
public:
    explicit RoiFields(std::string_view bytes) : bytes_(bytes) {}

    std::string_view range(std::size_t at, std::size_t size) const {
        if (at > bytes_.size() || size > bytes_.size() - at) throw Error("it is cut short");
        return bytes_.substr(at, size);
    }
    std::uint32_t number(std::size_t at, std::size_t size) const {
        std::uint32_t value = 0;
        for (const char byte : range(at, size)) value = value << 8U | static_cast<std::uint8_t>(byte);
        return value;
    }
    int coordinate(std::size_t at) const {
        const auto value = static_cast<int>(number(at, 2));
        return value - 65536 >= roi_layout::lowest_coordinate ? value - 65536 : value;
    }
    float real(std::size_t at) const { return std::bit_cast<float>(number(at, 4)); }
    Vertex point(std::size_t at) const { return {real(at), real(at + 4)}; }

    bool has_option(std::uint32_t option, std::uint32_t since_version) const {
        return (number(roi_layout::options, 2) & option) != 0 &&
               number(roi_layout::version, 2) >= since_version;
    }
    roi_layout::Type type() const { return static_cast<roi_layout::Type>(number(roi_layout::type, 1)); }
    bool has_subtype(roi_layout::Subtype subtype) const {
        return number(roi_layout::subtype, 2) == static_cast<std::uint32_t>(subtype);
    }

private:
    std::string_view bytes_;
};

std::string stored_roi_name(const RoiFields& fields) {
    const std::size_t header = fields.number(roi_layout::second_header, 4);
    if (header == 0) return {};
    const std::size_t offset = fields.number(header + roi_layout::name_offset, 4);
    const std::size_t length = fields.number(header + roi_layout::name_length, 4);
    if (offset == 0 || length == 0) return {};
    const std::string_view utf16 = fields.range(offset, 2 * length);
    g_autofree char* name = g_convert(utf16.data(), static_cast<gssize>(utf16.size()), "UTF-8", "UTF-16BE",
                                      nullptr, nullptr, nullptr);
    return name != nullptr ? name : "";
}

Roi composite_roi(const RoiFields& fields, std::size_t floats) {
    fields.range(roi_layout::header_bytes, 4 * floats);
    std::vector<float> path(floats);
    for (std::size_t i = 0; i < floats; ++i) path[i] = fields.real(roi_layout::header_bytes + 4 * i);
    return {{}, RoiShape::composite, flatten_path(path)};
}

Box stored_roi_box(const RoiFields& fields) {
    const auto at = [&](std::size_t offset) { return static_cast<double>(fields.coordinate(offset)); };
    Vertex corner{at(roi_layout::left), at(roi_layout::top)};
    Vertex size{at(roi_layout::right) - corner.x, at(roi_layout::bottom) - corner.y};
    if (fields.has_option(roi_layout::subpixel, roi_layout::version_with_subpixel_boxes)) {
        corner = fields.point(roi_layout::four_floats);
        size = fields.point(roi_layout::four_floats + 8);
    }
    check_roi_point(corner);
    check_roi_point(size);
    return {corner, {corner.x + (size.x > 0 ? size.x : 1), corner.y + (size.y > 0 ? size.y : 1)}};
}

Roi boxed_roi(const RoiFields& fields, RoiShape shape) {
    const Box box = stored_roi_box(fields);
    const int corner_diameter = fields.coordinate(roi_layout::corner_diameter);
    if (shape == RoiShape::rectangle && corner_diameter > 0) {
        return {{}, RoiShape::composite, {rounded_rectangle(pixel_box(box), corner_diameter)}};
    }
    return {{}, shape, {{box.min, box.max}}};
}

/// All x and then all y: first as 16-bit distances from the corner, then, with subpixels, as floats.
Outline stored_roi_points(const RoiFields& fields) {
    std::size_t count = fields.number(roi_layout::point_count, 2);
    if (count == 0) count = fields.number(roi_layout::four_floats, 4);
    if (count == 0) throw Error("it has no points");
    const bool subpixel = fields.has_option(roi_layout::subpixel, roi_layout::version_with_subpixel_points);
    fields.range(roi_layout::header_bytes, count * (subpixel ? 12 : 4));
    check_roi_point_count(count);

    const auto value = [&](std::size_t index, std::size_t corner) -> double {
        if (subpixel) return fields.real(roi_layout::header_bytes + 4 * (count + index));
        return fields.coordinate(corner) +
               std::max(0, fields.coordinate(roi_layout::header_bytes + 2 * index));
    };
    Outline outline(count);
    for (std::size_t i = 0; i < count; ++i) {
        outline[i] = {value(i, roi_layout::left), value(count + i, roi_layout::top)};
    }
    return outline;
}

Roi freehand_roi(const RoiFields& fields) {
    const Vertex from = fields.point(roi_layout::four_floats);
    const Vertex to = fields.point(roi_layout::four_floats + 8);
    const double parameter = fields.real(roi_layout::axis_parameter);
    // ImageJ rounds the points of these two as it does a composite's.
    if (fields.has_subtype(roi_layout::Subtype::ellipse)) {
        return {{}, RoiShape::composite, {tilted_ellipse(from, to, parameter)}};
    }
    if (fields.has_subtype(roi_layout::Subtype::rotated_rectangle)) {
        return {{}, RoiShape::composite, {tilted_rectangle(from, to, parameter)}};
    }
    return {{}, RoiShape::freehand, {stored_roi_points(fields)}};
}

Roi roi_without_name(const RoiFields& fields) {
    using roi_layout::Type;
    if (const std::size_t floats = fields.number(roi_layout::path_floats, 4))
        return composite_roi(fields, floats);
    if (fields.has_subtype(roi_layout::Subtype::text)) throw NotARegion("it is a text label, not an area");
    if (fields.has_subtype(roi_layout::Subtype::image))
        throw NotARegion("it is an image overlay, not an area");
    const bool spline = fields.has_option(roi_layout::spline_fit, roi_layout::version_with_splines);
    switch (fields.type()) {
        case Type::rectangle: return boxed_roi(fields, RoiShape::rectangle);
        case Type::oval: return boxed_roi(fields, RoiShape::oval);
        case Type::polygon:
            if (spline) return {{}, RoiShape::freehand, {closed_spline(stored_roi_points(fields))}};
            return {{}, RoiShape::polygon, {stored_roi_points(fields)}};
        case Type::freehand:
        case Type::traced:
            if (spline)
                throw Error("it is a spline through a freehand shape; use Interpolate on it in ImageJ");
            return freehand_roi(fields);
        case Type::line:
        case Type::free_line:
        case Type::polyline:
        case Type::angle: throw NotARegion("it is a line, not an area; use Line to Area on it in ImageJ");
        case Type::point: throw NotARegion("it marks points, not an area; use Enlarge on it in ImageJ");
        default: throw Error(fmt::format("its type, {}, is not known", static_cast<int>(fields.type())));
    }
}

}  // namespace

Roi decode_roi(std::string_view bytes) {
    if (bytes.empty()) throw Error("it is empty");
    if (!bytes.starts_with(roi_layout::magic)) throw Error("it is not an ImageJ ROI");
    const RoiFields fields(bytes);
    fields.range(0, roi_layout::header_bytes);
    Roi roi = roi_without_name(fields);
    roi.name = stored_roi_name(fields);
    return roi;
}

}  // namespace ringscope
