#include "ui/rois/drawing.h"

#include <QKeyEvent>
#include <QPainter>

namespace ringscope::ui {

void stroke_on_image(QPainter& painter, const QPainterPath& path, const QColor& colour) {
    painter.strokePath(path, QPen(QColor(0, 0, 0, 150), 3.4));
    painter.strokePath(path, QPen(colour, 1.6));
}

void paint_handle(QPainter& painter, QPointF at) {
    painter.setPen(Qt::black);
    painter.setBrush(Qt::white);
    painter.drawRect(QRectF(at - QPointF(3, 3), QSizeF(6, 6)));
}

std::optional<QPointF> arrow_step(const QKeyEvent& event) {
    const double length = event.modifiers().testFlag(Qt::ShiftModifier) ? 10 : 1;
    switch (event.key()) {
        case Qt::Key_Left: return QPointF(-length, 0);
        case Qt::Key_Right: return QPointF(length, 0);
        case Qt::Key_Up: return QPointF(0, -length);
        case Qt::Key_Down: return QPointF(0, length);
        default: return std::nullopt;
    }
}

}  // namespace ringscope::ui
