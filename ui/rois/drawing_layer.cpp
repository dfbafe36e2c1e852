#include <QAction>
#include <QKeyEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>

#include "core/rois/roi_mask.h"
#include "ui/rois/drawing.h"
#include "ui/rois/roi_layers.h"
#include "ui/theme.h"

namespace ringscope::ui {
namespace {

/// Rectangles, ovals and freehand shapes take one drag; a polygon takes a click for each corner.
class DrawingLayer : public ImageLayer {
public:
    DrawingLayer(Workspace& workspace, RoiEditor& editor, RoiShape shape, QAction* tool)
        : workspace_(workspace), editor_(editor), shape_(shape), tool_(tool) {}

    void paint(QPainter& painter, const ViewMapping& view) override {
        if (points_.empty()) return;
        Outline shown = points_;
        if (shape_ == RoiShape::polygon) shown.push_back(pointer_);
        stroke_on_image(painter, outline_in_view({{}, shape_, {shown}}, view),
                        theme().series(editor_.rois().size()));
        if (shape_ == RoiShape::polygon) paint_handle(painter, view.to_view(to_point(points_.front())));
    }

    bool mouse_pressed(const ImageMouseEvent& event) override {
        if (!tool_->isChecked() || (event.button != Qt::LeftButton && points_.empty())) return false;
        pointer_ = corner_near(event.at);
        if (shape_ != RoiShape::polygon) {
            points_.assign(has_two_corners(shape_) ? 2 : 1, pointer_);
        } else if (event.button != Qt::LeftButton || closes_polygon(event)) {
            finish();
        } else if (points_.empty() || points_.back() != pointer_) {
            points_.push_back(pointer_);
        }
        workspace_.repaint_layers();
        return true;
    }

    bool mouse_moved(const ImageMouseEvent& event) override {
        if (points_.empty()) return false;
        pointer_ = corner_near(event.at);
        if (has_two_corners(shape_)) {
            points_.back() = event.modifiers.testFlag(Qt::ShiftModifier) ? squared(pointer_) : pointer_;
        } else if (shape_ == RoiShape::freehand && points_.back() != pointer_) {
            points_.push_back(pointer_);
        }
        workspace_.repaint_layers();
        return true;
    }

    void mouse_released(const ImageMouseEvent& event) override {
        if (shape_ == RoiShape::polygon || !mouse_moved(event)) return;
        const Box box = bounds_of({points_});
        if (std::min(box.width(), box.height()) * event.zoom < 3) return abandon();  // A click, not a drag.
        if (has_two_corners(shape_)) points_ = {box.min, box.max};
        finish();
    }

    bool mouse_double_clicked(const ImageMouseEvent& /*event*/) override {
        if (shape_ != RoiShape::polygon || points_.size() < 3) return false;
        finish();
        return true;
    }

    bool key_pressed(const QKeyEvent& event) override {
        if (!tool_->isChecked()) return false;
        if (event.key() == Qt::Key_Return || event.key() == Qt::Key_Enter) {
            points_.empty() ? add_roi_in_middle(editor_, shape_) : finish();
        } else if (event.key() == Qt::Key_Escape && !points_.empty()) {
            abandon();
        } else if (event.key() == Qt::Key_Backspace && shape_ == RoiShape::polygon && !points_.empty()) {
            points_.pop_back();
            workspace_.repaint_layers();
        } else {
            return false;
        }
        return true;
    }

    Qt::CursorShape cursor(const ImageMouseEvent& /*event*/) const override {
        return tool_->isChecked() ? Qt::CrossCursor : Qt::ArrowCursor;
    }

    void abandon() {
        points_.clear();
        workspace_.repaint_layers();
    }

private:
    Size image_size() const {
        const auto& frame = editor_.model().measurements();
        return frame ? frame->format.size : Size{};
    }

    Vertex corner_near(QPointF at) const {
        return {std::clamp<double>(std::round(at.x()), 0, image_size().width),
                std::clamp<double>(std::round(at.y()), 0, image_size().height)};
    }

    Vertex squared(const Vertex& corner) const {
        const Vertex& start = points_.front();
        const double side = std::max(std::abs(corner.x - start.x), std::abs(corner.y - start.y));
        return {start.x + std::copysign(side, corner.x - start.x),
                start.y + std::copysign(side, corner.y - start.y)};
    }

    bool closes_polygon(const ImageMouseEvent& event) const {
        return points_.size() >= 3 &&
               QLineF(to_point(points_.front()), event.at).length() * event.zoom <= handle_reach;
    }

    void finish() {
        const Roi roi{{}, shape_, {points_}};
        abandon();
        if (!mask_of(roi, image_size()).empty()) editor_.add(shape_, roi.outlines.front());
    }

    Workspace& workspace_;
    RoiEditor& editor_;
    RoiShape shape_;
    QAction* tool_;
    Outline points_;  ///< Of the shape being drawn.
    Vertex pointer_;
};

}  // namespace

std::shared_ptr<ImageLayer> make_drawing_layer(Workspace& workspace, RoiEditor& editor, RoiShape shape,
                                               QAction* tool) {
    auto layer = std::make_shared<DrawingLayer>(workspace, editor, shape, tool);
    QObject::connect(tool, &QAction::toggled, &editor, [layer] { layer->abandon(); });
    return layer;
}

void add_roi_in_middle(RoiEditor& editor, RoiShape shape) {
    const auto& frame = editor.model().measurements();
    if (!frame) return;
    const Size image = frame->format.size;
    const double radius = std::max(1, std::min(image.width, image.height) / 24);
    const double x = std::floor(image.width / 2.0);
    const double y = std::floor(image.height / 2.0);
    editor.add(shape, has_two_corners(shape)
                          ? Outline{{x - radius, y - radius}, {x + radius, y + radius}}
                          : Outline{{x, y - radius}, {x + radius, y}, {x, y + radius}, {x - radius, y}});
}

}  // namespace ringscope::ui
