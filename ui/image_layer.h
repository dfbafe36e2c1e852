#pragma once

#include <QPointF>
#include <QRectF>
#include <QSize>
#include <QString>
#include <QTransform>

#include <optional>
#include <vector>

#include "core/frame/image.h"

class QKeyEvent;
class QPainter;

namespace ringscope::ui {

/// Where the result lies in the view. Image coordinates are the result's pixels, with (0, 0) at the top left
/// corner of the first one, as for Roi. View coordinates are the widget's.
struct ViewMapping {
    QSize image;
    QRectF pane;      ///< The part of the view that belongs to this image: half of it, side by side.
    QPointF origin;   ///< Of the image, in the view.
    double zoom = 1;  ///< View units to an image pixel.

    QPointF to_view(QPointF in_image) const { return origin + in_image * zoom; }
    QPointF to_image(QPointF in_view) const { return (in_view - origin) / zoom; }
    QTransform transform() const { return {zoom, 0, 0, zoom, origin.x(), origin.y()}; }
    QRectF image_rect() const { return {origin, QSizeF(image) * zoom}; }
};

struct ImageMouseEvent {
    QPointF at;       ///< In image coordinates; it may lie outside the image.
    double zoom = 1;  ///< For a tolerance in screen pixels, divide by this.
    Qt::MouseButton button = Qt::NoButton;
    Qt::MouseButtons buttons;
    Qt::KeyboardModifiers modifiers;
};

/// An image that a layer shows in place of the frame, for the colour bar and the value under the mouse.
struct Cover {
    QString quantity;
    std::optional<Range> range;     ///< From black to white. A merge has none.
    std::vector<ImageView> values;  ///< For each channel. They last until the event loop runs again.
};

/// Something drawn on the image, and perhaps a tool. Events go to the layer added last first, until one
/// returns true. The layer that takes a press gets every move up to the release; a press that none takes
/// pans. The middle button always pans, and the wheel zooms.
class ImageLayer {
public:
    virtual ~ImageLayer() = default;

    /// In view coordinates, antialiased and clipped to the pane; side by side, once for each pane. Not
    /// called for every frame: ask with Workspace::repaint_layers.
    virtual void paint(QPainter& painter, const ViewMapping& view) = 0;
    virtual std::optional<Cover> cover() const { return std::nullopt; }

    virtual bool mouse_pressed(const ImageMouseEvent& /*event*/) { return false; }
    /// Also with no button down.
    virtual bool mouse_moved(const ImageMouseEvent& /*event*/) { return false; }
    virtual void mouse_released(const ImageMouseEvent& /*event*/) {}
    virtual bool mouse_double_clicked(const ImageMouseEvent& /*event*/) { return false; }
    /// While the image has the focus.
    virtual bool key_pressed(const QKeyEvent& /*event*/) { return false; }
    /// The pointer's shape at this place; the arrow leaves the choice to the next layer.
    virtual Qt::CursorShape cursor(const ImageMouseEvent& /*event*/) const { return Qt::ArrowCursor; }
};

}  // namespace ringscope::ui
