#pragma once

#include <QColor>
#include <QPainterPath>
#include <QPointF>

#include <optional>

#include "core/rois/roi.h"

class QKeyEvent;
class QPainter;

namespace ringscope::ui {

// What the ROI tools and the line tool share.

/// How near the pointer must come to a handle, in view units.
constexpr double handle_reach = 6;

inline QPointF to_point(const Vertex& vertex) {
    return {vertex.x, vertex.y};
}

/// A line that can be seen on any image. Coordinates are the view's.
void stroke_on_image(QPainter& painter, const QPainterPath& path, const QColor& colour);
void paint_handle(QPainter& painter, QPointF at);

/// The way that an arrow key points: a pixel long, or ten with Shift.
std::optional<QPointF> arrow_step(const QKeyEvent& event);

}  // namespace ringscope::ui
