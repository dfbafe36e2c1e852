#include "ui/view/crop_tool.h"

#include <QAction>
#include <QKeyEvent>
#include <QPainter>

#include "ui/view/annotations.h"
#include "ui/widgets/form.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/setting_controls.h"

namespace ringscope::ui {
namespace {

class CropLayer : public ImageLayer {
public:
    CropLayer(Workspace& workspace, QAction* tool) : workspace_(workspace), tool_(tool) {}

    void paint(QPainter& painter, const ViewMapping& view) override {
        if (!start_) return;
        const QRectF kept = view.transform().mapRect(QRectF(area()));
        painter.setClipRegion(QRegion(view.pane.toRect()) - kept.toRect());
        painter.fillRect(view.pane, QColor(0, 0, 0, 140));
        painter.setClipRect(view.pane);
        painter.setPen(overlay_text);
        painter.drawRect(kept);
        painter.drawText(kept.topLeft() + QPointF(6, painter.fontMetrics().height()),
                         QString("%1 × %2").arg(area().width()).arg(area().height()));
    }

    bool mouse_pressed(const ImageMouseEvent& event) override {
        if (!tool_->isChecked() || event.button != Qt::LeftButton) return false;
        start_ = end_ = event.at.toPoint();
        return true;
    }

    bool mouse_moved(const ImageMouseEvent& event) override {
        if (!start_) return false;
        end_ = event.at.toPoint();
        workspace_.repaint_layers();
        return true;
    }

    void mouse_released(const ImageMouseEvent& event) override {
        if (!start_) return;
        end_ = event.at.toPoint();
        const QRect kept = area();
        start_.reset();
        workspace_.repaint_layers();
        if (std::min(kept.width(), kept.height()) * event.zoom < 4) return;  // A click, not a drag.
        workspace_.model().edit([&](Settings& settings) {
            const Rect old = settings.process.crop.value_or(Rect{});
            const int bin = settings.process.bin;
            settings.process.crop =
                Rect{old.x + kept.x() * bin, old.y + kept.y() * bin, kept.width() * bin, kept.height() * bin};
        });
        workspace_.put_down_tool();
    }

    bool key_pressed(const QKeyEvent& event) override {
        if (!start_ || event.key() != Qt::Key_Escape) return false;
        start_.reset();
        workspace_.repaint_layers();
        return true;
    }

    Qt::CursorShape cursor(const ImageMouseEvent& /*event*/) const override {
        return tool_->isChecked() ? Qt::CrossCursor : Qt::ArrowCursor;
    }

private:
    QRect area() const {
        const auto& frame = workspace_.model().measurements();
        const Size image = frame ? frame->format.size : Size{};
        return QRectF(*start_, end_).normalized().toRect() & QRect(0, 0, image.width, image.height);
    }

    Workspace& workspace_;
    QAction* tool_;
    std::optional<QPoint> start_;
    QPoint end_;
};

}  // namespace

void install_crop_tool(Workspace& workspace) {
    LiveModel& model = workspace.model();
    QMenu* menu = workspace.menu(Menu::process);
    QAction* tool =
        add_action(menu, "&Crop", Qt::Key_C,
                   "Drag a rectangle to process only that part. Recordings keep the whole frame", {});
    tool->setIcon(icon(Icon::crop));
    workspace.add_tool(tool);
    workspace.add_layer(std::make_shared<CropLayer>(workspace, tool));

    QAction* whole = add_action(menu, "&Whole frame", Qt::SHIFT | Qt::Key_C, "Undo the crop", [&model] {
        model.edit([](Settings& settings) { settings.process.crop.reset(); });
    });
    keep_showing(model, whole,
                 [&model, whole] { whole->setEnabled(model.settings().process.crop.has_value()); });
}

}  // namespace ringscope::ui
