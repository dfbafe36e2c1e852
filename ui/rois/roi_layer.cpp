#include <QKeyEvent>
#include <QPainter>

#include <algorithm>
#include <array>
#include <cmath>

#include "ui/rois/drawing.h"
#include "ui/rois/roi_layers.h"
#include "ui/theme.h"
#include "ui/widgets/form.h"

namespace ringscope::ui {
namespace {

/// Beyond these, names and halos hide the cells and take long to draw.
constexpr std::size_t most_labelled_rois = 30;
constexpr std::size_t most_vertex_handles = 100;

Box shown_box(const Roi& roi) {
    const Box box = bounds_of(roi.outlines);
    if (!has_two_corners(roi.shape)) return box;
    const Rect pixels = pixel_box(box);
    const Vertex corner{static_cast<double>(pixels.x), static_cast<double>(pixels.y)};
    return {corner, {corner.x + pixels.width, corner.y + pixels.height}};
}

bool has_vertex_handles(const Roi& roi) {
    return roi.shape == RoiShape::polygon && roi.outlines.front().size() <= most_vertex_handles;
}

/// A polygon's points, or else the corners of the box, clockwise from the top left.
Outline handles_of(const Roi& roi) {
    if (has_vertex_handles(roi)) return roi.outlines.front();
    const Box box = shown_box(roi);
    return {box.min, {box.max.x, box.min.y}, box.max, {box.min.x, box.max.y}};
}

Roi with_handle_moved(Roi roi, std::size_t handle, QPointF by) {
    const Outline handles = handles_of(roi);
    const Vertex target{handles[handle].x + by.x(), handles[handle].y + by.y()};
    if (has_vertex_handles(roi)) {
        roi.outlines.front()[handle] = target;
        return roi;
    }
    Box box = bounds_of({{handles[(handle + 2) % 4], target}});
    box.max = {std::max(box.max.x, box.min.x + 1), std::max(box.max.y, box.min.y + 1)};
    return fitted(std::move(roi), box);
}

/// Thin outlines, drawn once and kept, because thousands take longer to draw than a frame lasts.
class RoiCrowd {
public:
    void paint(QPainter& painter, const ViewMapping& view, const std::vector<Roi>& rois) {
        const double ratio = painter.device()->devicePixelRatioF();
        const QSize size = (view.pane.size() * ratio).toSize();
        if (size != drawn_.size() || view.transform() != transform_ || rois != rois_) {
            transform_ = view.transform();
            rois_ = rois;
            drawn_ = QImage(size, QImage::Format_ARGB32_Premultiplied);
            drawn_.setDevicePixelRatio(ratio);
            drawn_.fill(Qt::transparent);
            QPainter into(&drawn_);
            into.setRenderHint(QPainter::Antialiasing);
            into.translate(-view.pane.topLeft());
            for (std::size_t i = 0; i < rois.size(); ++i) {
                into.strokePath(outline_in_view(rois[i], view), QPen(theme().series(i), 0));
            }
        }
        painter.drawImage(view.pane.topLeft(), drawn_);
    }

private:
    QImage drawn_;
    QTransform transform_;
    std::vector<Roi> rois_;
};

class RoiLayer : public ImageLayer {
public:
    RoiLayer(Workspace& workspace, RoiEditor& editor, std::function<bool()> drawing)
        : workspace_(workspace), editor_(editor), drawing_(std::move(drawing)) {}

    void paint(QPainter& painter, const ViewMapping& view) override {
        const auto selected = editor_.selected();
        if (editor_.rois().size() > most_labelled_rois) {
            crowd_.at(view.pane.left() > 0 ? 1 : 0).paint(painter, view, editor_.rois());
        } else {
            for (std::size_t i = 0; i < editor_.rois().size(); ++i) {
                if (i != selected) paint_labelled(painter, view, editor_.rois()[i], i);
            }
        }
        if (!selected) return;
        const Roi& roi = drag_ ? drag_->now : editor_.rois()[*selected];
        paint_labelled(painter, view, roi, *selected);
        for (const Vertex& handle : handles_of(roi)) paint_handle(painter, view.to_view(to_point(handle)));
    }

    bool mouse_pressed(const ImageMouseEvent& event) override {
        if (event.button != Qt::LeftButton) return false;
        const auto grip = grip_at(event);
        editor_.select(grip ? std::optional(grip->roi) : std::nullopt);
        if (!grip) return false;
        const Roi& roi = editor_.rois()[grip->roi];
        drag_ = Drag{*grip, event.at, roi, roi};
        return true;
    }

    bool mouse_moved(const ImageMouseEvent& event) override {
        if (event.buttons == Qt::NoButton) drag_.reset();
        if (!drag_) return false;
        const QPointF distance = event.at - drag_->from;
        // A hand that shakes during a click must not move the ROI.
        if (drag_->now == drag_->before && distance.manhattanLength() * event.zoom < 3) return true;
        const QPointF by = distance.toPoint();
        drag_->now = drag_->grip.handle ? with_handle_moved(drag_->before, *drag_->grip.handle, by)
                                        : moved(drag_->before, by.x(), by.y());
        workspace_.repaint_layers();
        return true;
    }

    void mouse_released(const ImageMouseEvent& /*event*/) override {
        const auto drag = std::exchange(drag_, std::nullopt);
        const auto selected = editor_.selected();
        if (drag && selected && editor_.rois()[*selected] == drag->before) {
            editor_.reshape_selected(drag->now.outlines);
        }
        workspace_.repaint_layers();
    }

    bool key_pressed(const QKeyEvent& event) override {
        const auto selected = editor_.selected();
        const std::size_t count = editor_.rois().size();
        if (event.key() == Qt::Key_Escape && drag_) {
            drag_.reset();
            workspace_.repaint_layers();
        } else if (event.key() == Qt::Key_PageDown && count > 0) {
            editor_.select((selected.value_or(count - 1) + 1) % count);
        } else if (event.key() == Qt::Key_PageUp && count > 0) {
            editor_.select((selected.value_or(0) + count - 1) % count);
        } else if (const auto step = arrow_step(event); step && selected) {
            nudge(editor_.rois()[*selected], *step, event.modifiers().testFlag(Qt::ControlModifier));
        } else {
            if (event.key() == Qt::Key_Escape) editor_.select(std::nullopt);
            return false;
        }
        return true;
    }

    Qt::CursorShape cursor(const ImageMouseEvent& event) const override {
        const auto grip = grip_at(event);
        if (!grip) return Qt::ArrowCursor;
        if (!grip->handle) return Qt::SizeAllCursor;
        if (has_vertex_handles(editor_.rois()[grip->roi])) return Qt::PointingHandCursor;
        return *grip->handle % 2 == 0 ? Qt::SizeFDiagCursor : Qt::SizeBDiagCursor;
    }

private:
    struct Grip {
        std::size_t roi = 0;
        std::optional<std::size_t> handle;
    };
    struct Drag {
        Grip grip;
        QPointF from;
        Roi before;
        Roi now;
    };

    static void paint_labelled(QPainter& painter, const ViewMapping& view, const Roi& roi,
                               std::size_t index) {
        const QPainterPath outline = outline_in_view(roi, view);
        const QRectF bounds = outline.boundingRect();
        if (!view.pane.intersects(bounds.adjusted(-1, -1, 1, 1))) return;
        stroke_on_image(painter, outline, theme().series(index));

        const QString name = painter.fontMetrics().elidedText(to_qt(roi.name), Qt::ElideRight, 120);
        QRectF label({}, painter.fontMetrics().size(Qt::TextSingleLine, name) + QSize(6, 0));
        label.moveCenter({bounds.center().x(), bounds.top() - label.height() / 2 - 5});
        if (label.top() < view.pane.top()) label.moveTop(bounds.bottom() + 5);
        painter.fillRect(label, QColor(0, 0, 0, 215));
        painter.setPen(theme().series(index).lighter(115));
        painter.drawText(label, Qt::AlignCenter | Qt::TextSingleLine, name);
    }

    std::optional<Grip> grip_at(const ImageMouseEvent& event) const {
        const bool pointing = workspace_.pointer_in_hand();
        if (!pointing && !drawing_()) return std::nullopt;
        const Vertex at{event.at.x(), event.at.y()};
        if (const auto selected = editor_.selected()) {
            const Roi& roi = editor_.rois()[*selected];
            const bool inside = contains(roi, at);
            // The handles of a small ROI would otherwise leave nothing to move it by.
            const double reach = (inside ? handle_reach / 2 : handle_reach) / event.zoom;
            const Outline handles = handles_of(roi);
            for (std::size_t i = 0; i < handles.size(); ++i) {
                if (std::hypot(handles[i].x - at.x, handles[i].y - at.y) <= reach) return Grip{*selected, i};
            }
            if (inside && !pointing) return Grip{*selected, {}};
        }
        return pointing ? smallest_around(at) : std::nullopt;
    }

    /// So that a cell can be picked inside a larger region.
    std::optional<Grip> smallest_around(const Vertex& at) const {
        std::optional<Grip> smallest;
        double least_area = 0;
        for (std::size_t i = 0; i < editor_.rois().size(); ++i) {
            if (!contains(editor_.rois()[i], at)) continue;
            const Box box = bounds_of(editor_.rois()[i].outlines);
            if (smallest && box.width() * box.height() > least_area) continue;
            smallest = Grip{i, {}};
            least_area = box.width() * box.height();
        }
        return smallest;
    }

    void nudge(const Roi& roi, QPointF step, bool resize) {
        if (!resize) return editor_.reshape_selected(moved(roi, step.x(), step.y()).outlines);
        Box box = shown_box(roi);
        box.max = {std::max(box.max.x + step.x(), box.min.x + 1),
                   std::max(box.max.y + step.y(), box.min.y + 1)};
        editor_.reshape_selected(fitted(roi, box).outlines);
    }

    Workspace& workspace_;
    RoiEditor& editor_;
    std::function<bool()> drawing_;
    std::array<RoiCrowd, 2> crowd_;  ///< One for each pane.
    std::optional<Drag> drag_;       ///< The settings change once, on release.
};

}  // namespace

QPainterPath outline_in_view(const Roi& roi, const ViewMapping& view) {
    QPainterPath path;
    if (has_two_corners(roi.shape)) {
        const Box box = shown_box(roi);
        const QRectF area(to_point(box.min), to_point(box.max));
        roi.shape == RoiShape::oval ? path.addEllipse(area) : path.addRect(area);
    } else {
        for (const Outline& outline : roi.outlines) {
            QPolygonF polygon;
            for (const Vertex& point : outline) polygon << to_point(point);
            path.addPolygon(polygon);
            path.closeSubpath();
        }
    }
    return view.transform().map(path);
}

std::shared_ptr<ImageLayer> make_roi_layer(Workspace& workspace, RoiEditor& editor,
                                           std::function<bool()> drawing) {
    return std::make_shared<RoiLayer>(workspace, editor, std::move(drawing));
}

}  // namespace ringscope::ui
