#pragma once

#include <QRectF>

#include "ui/rois/plot_content.h"

class QPainter;

namespace ringscope::ui {

/// Where a plot's parts lie in its widget.
struct PlotGeometry {
    std::vector<QRectF> areas;  ///< The main plot, and then the strips.
    Range y;                    ///< Of the main plot.
};

/// All that a plot has beside its axes and curves: the picture, the rows' names, the bars and the marks.
void paint_plot_overlay(QPainter& painter, const PlotGeometry& geometry, const PlotContent& content,
                        const PlotMarks& marks);

}  // namespace ringscope::ui
