#pragma once

#include <set>

#include "core/figure/canvas.h"
#include "core/figure/figure.h"

namespace ringscope {

/// The height of the line that heads each part of a figure.
constexpr double figure_title_height = 13;

/// The left part of a figure: the projection with its numbered ROIs, and the two bars below it.
class ImagePanel {
public:
    /// The image fits a square of this side.
    ImagePanel(const Figure& figure, double side);

    double width() const;
    double height() const;
    /// The ROIs in `stacked` get their numbers in any case, and the others where there is room.
    void draw(Canvas& canvas, const Vertex& corner, const std::set<std::size_t>& stacked) const;

private:
    void draw_rois(Canvas& canvas, const Box& image, const std::set<std::size_t>& stacked) const;

    const Figure& figure_;
    Size pixels_;
    Vertex scale_;  ///< Points to a pixel.
};

}  // namespace ringscope
