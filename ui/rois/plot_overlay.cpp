#include "ui/rois/plot_overlay.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

#include "ui/theme.h"
#include "ui/widgets/form.h"

namespace ringscope::ui {
namespace {

class PlotOverlay {
public:
    PlotOverlay(QPainter& painter, const PlotGeometry& geometry, const PlotContent& content)
        : painter_(painter), geometry_(geometry), content_(content), main_(geometry.areas.front()) {}

    void paint_picture(const PlotPicture& picture) {
        painter_.drawImage(main_, picture.image);
        const QRectF key(main_.right() + 8, main_.top(), 8, main_.height());
        painter_.drawImage(key, picture.colours.transformed(QTransform().rotate(-90)));
        const QRectF labels(key.right() + 4, key.top(), 60, key.height());
        painter_.setPen(theme().muted);
        painter_.drawText(labels, Qt::AlignTop, number_text(picture.range.hi, 5));
        painter_.drawText(labels, Qt::AlignBottom, number_text(picture.range.lo, 5));
    }

    /// As many as have room, the selected ones first.
    void paint_rows() {
        const double pitch = pixel_y(-1) - pixel_y(0);
        const double line = painter_.fontMetrics().ascent();
        const auto every = static_cast<std::size_t>(std::ceil(line / std::max(pitch, 1e-3)));
        std::optional<double> selected_y;
        for (const bool selected : {true, false}) {
            for (std::size_t i = 0; i < content_.rows.size(); ++i) {
                const PlotRow& row = content_.rows[i];
                const double y = pixel_y(-static_cast<double>(i));
                if (row.selected != selected || (!selected && i % every != 0)) continue;
                if (selected && content_.picture) outline_row(y, pitch);
                if (selected_y &&
                    std::abs(y - *selected_y) < std::min(line + 2, pitch * static_cast<double>(every) - 0.5))
                    continue;
                paint_row_name(row, y);
                if (selected) selected_y = y;
            }
        }
    }

    void paint_bar(const PlotBar& bar) {
        const double length = pixel_y(0) - pixel_y(bar.length);
        const QRectF upright(main_.right() + 8, main_.bottom() - length, 2, length);
        painter_.fillRect(upright, theme().text);
        painter_.setPen(theme().text);
        painter_.drawText(QRectF(upright.right() + 4, upright.center().y() - 20, 60, 40), Qt::AlignVCenter,
                          bar.label);
    }

    void paint_legend(const PlotStrip& strip, const QRectF& area) {
        double x = area.left() + 4;
        for (const auto* curves : {&strip.curves, &strip.dots}) {
            for (const Curve& curve : *curves) {
                if (!curve.name.isEmpty()) x += paint_label({x, area.top()}, curve.name, curve.colour) + 4;
            }
        }
    }

    void paint_marks(const PlotMarks& marks) {
        painter_.setClipRect(main_.united(geometry_.areas.back()));
        if (const auto& shaded = marks.baseline) {
            QColor tint = theme().accent;
            tint.setAlpha(48);
            const double left = std::max(pixel_x(shaded->lo), main_.left());
            const double right = std::min(pixel_x(shaded->hi), main_.right());
            if (left < right) {
                painter_.fillRect(QRectF(left, main_.top(), right - left, main_.height()), tint);
                paint_label({left + 1, main_.top()}, "Baseline", theme().accent);
            }
        }
        double free_from = 0;
        for (const PlotMark& marker : marks.events) {
            const double x = pixel_x(marker.x);
            paint_upright(x, QPen(theme().warning, 0, Qt::DashLine));
            if (x >= free_from)
                free_from = x + paint_label({x + 1, main_.top()}, marker.label, theme().warning);
        }
        if (marks.now) paint_upright(pixel_x(*marks.now), QPen(theme().text, 0));
    }

private:
    double pixel_x(double x) const {
        const Range range = content_.x_range;
        return main_.left() + std::clamp((x - range.lo) / (range.hi - range.lo), -1.0, 2.0) * main_.width();
    }
    double pixel_y(double y) const {
        return main_.bottom() - (y - geometry_.y.lo) / (geometry_.y.hi - geometry_.y.lo) * main_.height();
    }

    void outline_row(double y, double pitch) {
        painter_.setPen(QPen(Qt::white, 0));
        painter_.setBrush(Qt::NoBrush);
        painter_.drawRect(QRectF(main_.left(), y - pitch / 2 - 1, main_.width(), pitch + 1));
    }

    void paint_row_name(const PlotRow& row, double y) {
        const double height = painter_.fontMetrics().height();
        const QRectF box(22, y - height / 2, main_.left() - 26, height);
        if (row.selected) painter_.fillRect(box, row.colour);
        painter_.setPen(row.selected ? QColor(Qt::black) : row.colour);
        const QString name =
            painter_.fontMetrics().elidedText(row.name, Qt::ElideMiddle, qRound(box.width()) - 4);
        painter_.drawText(box.adjusted(0, 0, -2, 0), Qt::AlignRight | Qt::AlignVCenter | Qt::TextSingleLine,
                          name);
    }

    /// On a ground of its own. Returns its width.
    double paint_label(QPointF corner, const QString& text, const QColor& colour) {
        const QString shown = painter_.fontMetrics().elidedText(text, Qt::ElideRight, 160);
        const QRectF box(corner, painter_.fontMetrics().size(Qt::TextSingleLine, shown) + QSize(6, 0));
        QColor ground = theme().base;
        ground.setAlpha(170);
        painter_.fillRect(box, ground);
        painter_.setPen(colour);
        painter_.drawText(box, Qt::AlignCenter | Qt::TextSingleLine, shown);
        return box.width();
    }

    void paint_upright(double x, const QPen& pen) {
        painter_.setPen(pen);
        for (const QRectF& area : geometry_.areas) painter_.drawLine(QLineF(x, area.top(), x, area.bottom()));
    }

    QPainter& painter_;
    const PlotGeometry& geometry_;
    const PlotContent& content_;
    QRectF main_;
};

}  // namespace

void paint_plot_overlay(QPainter& painter, const PlotGeometry& geometry, const PlotContent& content,
                        const PlotMarks& marks) {
    PlotOverlay overlay(painter, geometry, content);
    if (content.picture) overlay.paint_picture(*content.picture);
    if (content.bar) overlay.paint_bar(*content.bar);
    overlay.paint_rows();
    overlay.paint_marks(marks);
    for (std::size_t i = 0; i < content.strips.size(); ++i)
        overlay.paint_legend(content.strips[i], geometry.areas.at(i + 1));
}

}  // namespace ringscope::ui
