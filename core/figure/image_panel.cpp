#include "core/figure/image_panel.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/figure/bars.h"
#include "core/figure/roi_colours.h"

namespace ringscope {
namespace {

constexpr double gap_below_projection = 4;
constexpr double narrowest_image_panel = 150;
/// Beyond this, the numbers would hide the tissue.
constexpr std::size_t most_numbered_rois = 150;

/// In pixels, each with its first point again at its end.
std::vector<Outline> closed_figure_outlines(const Roi& roi) {
    std::vector<Outline> outlines = roi.outlines;
    if (has_two_corners(roi.shape)) {
        const Rect box = pixel_box(bounds_of(roi.outlines));
        const auto at = [&](double x, double y) {
            return Vertex{box.x + x * box.width, box.y + y * box.height};
        };
        outlines = {{at(0, 0), at(1, 0), at(1, 1), at(0, 1)}};
        if (roi.shape == RoiShape::oval) {
            constexpr int corners = 64;
            outlines.front().clear();
            for (int corner = 0; corner < corners; ++corner) {
                const double angle = 2 * std::numbers::pi * corner / corners;
                outlines.front().push_back(at((1 + std::cos(angle)) / 2, (1 + std::sin(angle)) / 2));
            }
        }
    }
    for (Outline& outline : outlines) {
        if (!outline.empty()) outline.push_back(outline.front());
    }
    return outlines;
}

Box common_part_of(const Box& a, const Box& b) {
    return {{std::max(a.min.x, b.min.x), std::max(a.min.y, b.min.y)},
            {std::min(a.max.x, b.max.x), std::min(a.max.y, b.max.y)}};
}

double area_shared_with(const Box& box, std::span<const Box> others) {
    double area = 0;
    for (const Box& other : others) {
        const Box common = common_part_of(box, other);
        area += std::max(0.0, common.width()) * std::max(0.0, common.height());
    }
    return area;
}

/// Finds each number a place beside its ROI that is free of other numbers and, if it can be, of other ROIs.
class RoiNumberPlaces {
public:
    RoiNumberPlaces(const Box& image, std::span<const Box> rois) : image_(image), rois_(rois) {}

    /// The centre of the label. Unless it is `needed`, there is none where it would touch another.
    std::optional<Vertex> take(std::size_t index, const Vertex& size, bool needed) {
        const Box roi = common_part_of(rois_[index], image_);
        if (roi.width() < 0 || roi.height() < 0) return std::nullopt;
        const Vertex reach{(roi.width() + size.x) / 2 + 0.4, (roi.height() + size.y) / 2 + 0.4};
        constexpr auto sides = std::to_array<Vertex>(
            {{0, -1}, {1, 0}, {-1, 0}, {0, 1}, {0.8, -0.8}, {-0.8, -0.8}, {0.8, 0.8}, {-0.8, 0.8}, {0, 0}});
        std::optional<std::pair<double, Box>> best;
        for (const Vertex& side : sides) {
            const auto start = [](double wanted, double length, double lo, double hi) {
                return std::max(lo, std::min(wanted - length / 2, hi - length));
            };
            const Vertex corner{
                start((roi.min.x + roi.max.x) / 2 + side.x * reach.x, size.x, image_.min.x, image_.max.x),
                start((roi.min.y + roi.max.y) / 2 + side.y * reach.y, size.y, image_.min.y, image_.max.y)};
            const Box label{corner, {corner.x + size.x, corner.y + size.y}};
            // A number that lies next to another ROI could be taken for that one's.
            const Box around{{corner.x - 2, corner.y - 2}, {label.max.x + 2, label.max.y + 2}};
            const double cost = 100 * area_shared_with(label, taken_) + area_shared_with(around, rois_) -
                                area_shared_with(around, {&rois_[index], 1}) +
                                0.4 * area_shared_with(label, {&roi, 1});
            if (!best || cost < best->first - 1e-6) best = {cost, label};
        }
        const Box label = best->second;
        if (!needed && area_shared_with(label, taken_) > 0) return std::nullopt;
        taken_.push_back(label);
        return Vertex{label.min.x + size.x / 2, label.min.y + size.y / 2};
    }

private:
    Box image_;
    std::span<const Box> rois_;
    std::vector<Box> taken_;
};

}  // namespace

ImagePanel::ImagePanel(const Figure& figure, double side)
    : figure_(figure), pixels_(figure.layers.front().values.format.size) {
    const double scale = side / std::max<double>(pixels_.width, pixels_.height * figure.pixel_aspect);
    scale_ = {scale, scale * figure.pixel_aspect};
}

double ImagePanel::width() const {
    return std::max(narrowest_image_panel, pixels_.width * scale_.x);
}

double ImagePanel::height() const {
    return figure_title_height + pixels_.height * scale_.y + gap_below_projection +
           static_cast<double>(figure_.layers.size()) * colour_bar_height(TextStyle{}.size);
}

void ImagePanel::draw(Canvas& canvas, const Vertex& corner, const std::set<std::size_t>& stacked) const {
    canvas.text(figure_.image_title, {corner.x, corner.y + 5},
                {.size = 8, .bold = true, .most_width = width()});
    const double top = corner.y + figure_title_height;
    const Box image{{corner.x, top}, {corner.x + pixels_.width * scale_.x, top + pixels_.height * scale_.y}};
    canvas.image(added_colours(figure_.layers, nan_colour).view(), image);
    draw_rois(canvas, image, stacked);

    double y = image.max.y + gap_below_projection;
    const ScaleBar bar = scale_bar_within(0.3 * width() / scale_.x, figure_.pixel_size_um);
    const double length = bar.pixels * scale_.x;
    const double right = corner.x + width() - std::max(0.0, (canvas.width_of(bar.label, {}) - length) / 2);
    draw_scale_bar(canvas, {right - length, right}, y, bar.label, {});
    for (const ColouredImage& layer : figure_.layers) {
        draw_colour_bar(canvas, {corner.x, corner.x + std::min(90.0, 0.55 * width())}, y, layer.key, {});
        y += colour_bar_height(TextStyle{}.size);
    }
}

void ImagePanel::draw_rois(Canvas& canvas, const Box& image, const std::set<std::size_t>& stacked) const {
    const std::size_t count = figure_.rois.size();
    std::vector<Box> bounds;
    canvas.inside(image, [&] {
        for (std::size_t i = 0; i < count; ++i) {
            std::vector<Outline> outlines = closed_figure_outlines(figure_.rois[i]);
            for (Outline& outline : outlines) {
                for (Vertex& point : outline)
                    point = {image.min.x + point.x * scale_.x, image.min.y + point.y * scale_.y};
                canvas.line(outline, {roi_colour(i), !stacked.contains(i)         ? 0.4
                                                     : count > most_numbered_rois ? 1.2
                                                                                  : 0.8});
            }
            bounds.push_back(bounds_of(outlines));
        }
    });

    RoiNumberPlaces places(image, bounds);
    const auto number = [&](std::size_t i, bool needed) {
        const TextStyle style{
            .size = count <= 24 ? 7.0 : 6.0,
            .colour = count <= most_numbered_rois ? shade_of(roi_colour(i), 255) : ink_white,
            .anchor = 0.5,
            .bold = true,
            .outlined = true};
        const std::string text = std::to_string(i + 1);
        if (const auto at = places.take(i, {canvas.width_of(text, style) + 1.5, style.size}, needed))
            canvas.text(text, *at, style);
    };
    for (const std::size_t i : stacked) number(i, true);
    for (std::size_t i = 0; i < count && count <= most_numbered_rois; ++i) {
        if (!stacked.contains(i)) number(i, false);
    }
}

}  // namespace ringscope
