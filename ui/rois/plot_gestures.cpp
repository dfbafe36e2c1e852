// What the mouse and the keys do to a plot.

#include <QLabel>
#include <QWheelEvent>

#include <algorithm>
#include <cmath>

#include "ui/rois/plot.h"

namespace ringscope::ui {
namespace {

constexpr double plot_zoom_step = 1.4;
constexpr double plot_pan_step = 0.15;

bool moves_plot(const QKeyEvent& event) {
    constexpr std::array keys{Qt::Key_Plus, Qt::Key_Equal, Qt::Key_Minus,
                              Qt::Key_0,    Qt::Key_Left,  Qt::Key_Right};
    return std::ranges::count(keys, event.key()) > 0 && !event.modifiers().testFlag(Qt::ControlModifier);
}

}  // namespace

// While the plot has the focus, these keys are its own and not the image's.
bool Plot::event(QEvent* event) {
    if (event->type() != QEvent::ShortcutOverride || !moved || !moves_plot(*static_cast<QKeyEvent*>(event)))
        return QWidget::event(event);
    event->accept();
    return true;
}

void Plot::keyPressEvent(QKeyEvent* event) {
    if (!moved || !moves_plot(*event)) return QWidget::keyPressEvent(event);
    const double middle = (content_.x_range.lo + content_.x_range.hi) / 2;
    switch (event->key()) {
        case Qt::Key_0: return moved(std::nullopt);
        case Qt::Key_Left: return pan(-plot_pan_step);
        case Qt::Key_Right: return pan(plot_pan_step);
        case Qt::Key_Minus: return zoom(1 / plot_zoom_step, middle);
        default: return zoom(plot_zoom_step, middle);
    }
}

void Plot::mousePressEvent(QMouseEvent* event) {
    const bool chooses =
        dragged && event->button() == Qt::LeftButton && !event->modifiers().testFlag(Qt::ShiftModifier);
    press_ = Press{event->position().x(), content_.x_range, !chooses};
}

void Plot::mouseMoveEvent(QMouseEvent* event) {
    pointer_ = event->position();
    describe_pointer();
    if (!press_) return;
    const double distance = pointer_->x() - press_->position;
    press_->has_moved = press_->has_moved || std::abs(distance) >= 5;
    if (!press_->has_moved) return;
    if (!press_->pans) {
        const auto [lo, hi] = std::minmax({spot_at(*pointer_).x, spot_at({press_->position, 0}).x});
        drag_ = Range{lo, hi};
        replot_soon();
    } else if (moved) {
        const double shift = distance /
                             (position_of(content_.x_range.hi) - position_of(content_.x_range.lo)) *
                             (press_->x_range.hi - press_->x_range.lo);
        moved(Range{press_->x_range.lo - shift, press_->x_range.hi - shift});
    }
}

void Plot::mouseReleaseEvent(QMouseEvent* event) {
    const auto press = std::exchange(press_, std::nullopt);
    const auto drag = std::exchange(drag_, std::nullopt);
    if (drag && dragged) dragged(*drag);
    if (press && !press->has_moved && event->button() == Qt::LeftButton && clicked)
        clicked(spot_at(event->position()));
    replot_soon();
}

void Plot::wheelEvent(QWheelEvent* event) {
    if (!moved) return event->ignore();
    const QPointF notches = QPointF(event->angleDelta()) / 120;
    if (event->modifiers().testFlag(Qt::ShiftModifier) || std::abs(notches.x()) > std::abs(notches.y()))
        return pan(-plot_pan_step * (notches.x() + notches.y()));
    zoom(std::pow(plot_zoom_step, notches.y()), spot_at(event->position()).x);
}

void Plot::leaveEvent(QEvent* /*event*/) {
    pointer_.reset();
    describe_pointer();
}

void Plot::zoom(double factor, double around) {
    const Range x = content_.x_range;
    moved(Range{around - (around - x.lo) / factor, around + (x.hi - around) / factor});
}

void Plot::pan(double widths) {
    const Range x = content_.x_range;
    moved(Range{x.lo + widths * (x.hi - x.lo), x.hi + widths * (x.hi - x.lo)});
}

void Plot::describe_pointer() {
    const QString text = pointer_ && described ? described(spot_at(*pointer_)) : QString();
    readout_->setText(text);
    readout_->setVisible(!text.isEmpty());
    if (text.isEmpty()) return;
    readout_->adjustSize();
    const QPoint at = pointer_->toPoint();
    const bool fits_right = at.x() + 14 + readout_->width() <= width();
    readout_->move(std::max(0, fits_right ? at.x() + 14 : at.x() - 14 - readout_->width()),
                   std::max(0, std::min(at.y() + 14, height() - readout_->height())));
}

}  // namespace ringscope::ui
