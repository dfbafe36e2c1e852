#include "ui/widgets/icons.h"

#include <QPainter>

#include "ui/theme.h"

namespace ringscope::ui {
namespace {

void icon_line(QPainter& painter, const QList<QPointF>& points) {
    painter.drawPolyline(points);
}

void icon_solid(QPainter& painter, const QList<QPointF>& points) {
    painter.setBrush(painter.pen().color());
    painter.drawPolygon(points);
    painter.setBrush(Qt::NoBrush);
}

/// The same strokes in each of the four corners.
void icon_corners(QPainter& painter, const QList<QPointF>& points) {
    for (int corner = 0; corner < 4; ++corner) {
        icon_line(painter, points);
        painter.translate(24, 0);
        painter.rotate(90);
    }
}

/// The same drawing as resources/icons/ringscope.svg, which needs an image plug-in.
void draw_application_icon(QPainter& painter) {
    painter.scale(24.0 / 128, 24.0 / 128);
    painter.setPen(Qt::NoPen);
    painter.setBrush(QColor(0x171a1f));
    painter.drawRoundedRect(QRectF(4, 4, 120, 120), 26, 26);
    painter.setPen(QPen(QColor(0x3fb6c6), 10));
    painter.drawEllipse(QPointF(64, 64), 42, 42);
    painter.setPen(QPen(QColor(0xffb84d), 7, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    icon_line(painter, {{38, 76}, {51, 76}, {59, 46}, {66, 65}, {75, 73}, {90, 76}});
}

void draw_icon(QPainter& painter, Icon which) {
    switch (which) {
        case Icon::open:
            icon_line(painter, {{3, 19}, {3, 5}, {9, 5}, {11, 8}, {21, 8}, {21, 19}, {3, 19}});
            break;
        case Icon::play: icon_solid(painter, {{8, 5.5}, {18.5, 12}, {8, 18.5}}); break;
        case Icon::pause:
            icon_solid(painter, {{7, 6}, {9.5, 6}, {9.5, 18}, {7, 18}});
            icon_solid(painter, {{14.5, 6}, {17, 6}, {17, 18}, {14.5, 18}});
            break;
        case Icon::step_back:
            icon_solid(painter, {{17, 7}, {10, 12}, {17, 17}});
            icon_line(painter, {{7, 7}, {7, 17}});
            break;
        case Icon::step_forward:
            icon_solid(painter, {{7, 7}, {14, 12}, {7, 17}});
            icon_line(painter, {{17, 7}, {17, 17}});
            break;
        case Icon::loop:
            painter.drawArc(QRectF(5, 5, 14, 14), 35 * 16, 305 * 16);
            icon_line(painter, {{18.5, 4}, {18.5, 8.5}, {14, 8.5}});
            break;
        case Icon::snapshot:
            icon_line(painter,
                      {{3, 8}, {7.5, 8}, {9, 5}, {15, 5}, {16.5, 8}, {21, 8}, {21, 19}, {3, 19}, {3, 8}});
            painter.drawEllipse(QPointF(12, 13), 3.2, 3.2);
            break;
        case Icon::pointer: icon_line(painter, {{7, 4}, {18.5, 14}, {11.7, 14.6}, {7, 19.5}, {7, 4}}); break;
        case Icon::crop:
            icon_line(painter, {{7, 3}, {7, 17}, {21, 17}});
            icon_line(painter, {{3, 7}, {17, 7}, {17, 21}});
            break;
        case Icon::side_by_side:
            painter.drawRect(QRectF(3, 7, 7.5, 10));
            painter.setBrush(painter.pen().color());
            painter.drawRect(QRectF(13.5, 7, 7.5, 10));
            break;
        case Icon::zoom_in: icon_line(painter, {{10.5, 7.5}, {10.5, 13.5}}); [[fallthrough]];
        case Icon::zoom_out:
            icon_line(painter, {{7.5, 10.5}, {13.5, 10.5}});
            painter.drawEllipse(QPointF(10.5, 10.5), 6.5, 6.5);
            icon_line(painter, {{15.5, 15.5}, {20, 20}});
            break;
        case Icon::fit:
            painter.drawRect(QRectF(9, 9, 6, 6));
            icon_corners(painter, {{4, 8}, {4, 4}, {8, 4}});
            break;
        case Icon::full_screen: icon_corners(painter, {{4, 8}, {4, 4}, {9, 9}, {4, 4}, {8, 4}}); break;
        case Icon::timing:
            painter.drawEllipse(QPointF(12, 13.5), 7.5, 7.5);
            icon_line(painter, {{12, 13.5}, {15, 10}});
            icon_line(painter, {{9.5, 3}, {14.5, 3}});
            break;
        case Icon::side_panel:
            painter.drawRoundedRect(QRectF(3, 5, 18, 14), 1.5, 1.5);
            icon_line(painter, {{15, 5}, {15, 19}});
            break;
        case Icon::close:
            icon_line(painter, {{7, 7}, {17, 17}});
            icon_line(painter, {{17, 7}, {7, 17}});
            break;
        case Icon::application: draw_application_icon(painter); break;
    }
}

}  // namespace

QIcon icon(Icon which) {
    return painted_icon([which](QPainter& painter) { draw_icon(painter, which); });
}

}  // namespace ringscope::ui
