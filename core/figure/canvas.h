#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/analysis/colour_map.h"
#include "core/frame/image.h"
#include "core/rois/roi_geometry.h"

namespace ringscope {

constexpr Rgb ink_black{20, 20, 20};
constexpr Rgb ink_grey{105, 105, 105};
constexpr Rgb ink_white{255, 255, 255};

struct Pen {
    Rgb colour = ink_black;
    double width = 0.5;
    bool dashed = false;
};

struct TextStyle {
    double size = 7;
    Rgb colour = ink_black;
    double anchor = 0;  ///< The part of its length that lies before the point given: 0.5 centres it.
    bool bold = false;
    bool upright = false;              ///< It reads from the bottom up.
    bool outlined = false;             ///< In black, for text on an image.
    std::optional<double> most_width;  ///< A longer text loses its middle.
};

/// Draws with cairo and pango, and needs no display. y runs down. One thread at a time.
class Canvas {
public:
    using Drawing = std::function<void(Canvas&)>;
    static constexpr int png_dpi = 300;

    // The bytes of a file with one white page, whose size and coordinates are in points. They throw Error.
    static std::string pdf(double width, double height, const Drawing& draw);
    static std::string png(double width, double height, const Drawing& draw);
    /// Draws onto some rows of an rgb8 image, in the coordinates of its pixels.
    static void onto(Image& rgb, int first_row, int rows, const Drawing& draw);

    /// A point whose y is NaN leaves a gap.
    void line(std::span<const Vertex> points, const Pen& pen);
    void line(const Vertex& from, const Vertex& to, const Pen& pen);
    void fill(const Box& box, Rgb colour, double opacity = 1);
    void dot(const Vertex& centre, double radius, Rgb colour);
    /// Stretches an rgb8 image over `box`. Enlarged pixels stay sharp.
    void image(const ImageView& rgb, const Box& box);
    /// One line of plain text, whose digits have their middle at the height of `at`.
    void text(std::string_view words, const Vertex& at, const TextStyle& style);
    double width_of(std::string_view words, const TextStyle& style);
    /// What `draw` draws shows only inside `box`.
    void inside(const Box& box, const std::function<void()>& draw);

private:
    struct Parts;
    explicit Canvas(Parts& parts) : parts_(parts) {}

    Parts& parts_;
};

}  // namespace ringscope
