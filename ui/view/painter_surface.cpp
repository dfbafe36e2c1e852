#include <QPaintEvent>
#include <QPainter>
#include <QWidget>

#include "ui/view/surface.h"

namespace ringscope::ui {
namespace {

class PainterSurface : public QWidget {
public:
    PainterSurface(PictureSupply& supply, QWidget* parent) : QWidget(parent), supply_(supply) {
        setAttribute(Qt::WA_OpaquePaintEvent);
    }

protected:
    void paintEvent(QPaintEvent* event) override {
        // An overlay repaints only its own corner, which must not show a newer frame than the rest.
        if (event->rect().contains(rect())) take_newest();
        QPainter painter(this);
        painter.fillRect(rect(), surround_colour);
        if (!picture_ || picture_->gl_buffer) return;
        for (const Placement& placement : supply_.placements()) draw(painter, placement);
    }

private:
    void take_newest() {
        auto newer = supply_.take_picture();
        if (!newer) return;
        picture_ = std::move(newer);
        // Qt flushes the window as soon as it has been painted, before it returns to the event loop.
        QMetaObject::invokeMethod(
            this, [this] { supply_.swapped(); }, Qt::QueuedConnection);
    }

    void draw(QPainter& painter, const Placement& placement) const {
        const ImageView view = picture_->view(placement.raw ? *picture_->raw : picture_->result);
        const QImage image(view.samples<uchar>().data(), view.format.size.width, view.format.size.height,
                           static_cast<qsizetype>(view.format.row_bytes()), QImage::Format_RGB888);
        painter.setClipRect(placement.clip);
        painter.setRenderHint(QPainter::SmoothPixmapTransform,
                              placement.target.width() * devicePixelRatioF() < image.width() - 0.5);
        painter.drawImage(placement.target, image);
    }

    PictureSupply& supply_;
    std::optional<Picture> picture_;
};

}  // namespace

QWidget* make_painter_surface(PictureSupply& supply, QWidget* parent) {
    return new PainterSurface(supply, parent);
}

}  // namespace ringscope::ui
