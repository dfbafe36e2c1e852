#pragma once

#include <QWidget>

#include <memory>
#include <optional>
#include <vector>

#include "ui/image_layer.h"
#include "ui/live_model.h"
#include "ui/view/surface.h"

namespace ringscope::ui {

/// The image, with zoom, pan and the layers on it. A new frame repaints only the surface: the layers lie on a
/// transparent widget above it.
class Viewport : public QWidget, private PictureSupply {
public:
    Viewport(LiveModel& model, bool use_gl);
    ~Viewport() override;

    /// Of the result. Its image is empty before the first frame.
    ViewMapping mapping() const { return panes().back(); }
    /// The raw frame's pane, if it is shown, and then the result's. Both are in the result's coordinates.
    std::vector<ViewMapping> panes() const;
    /// The pixel under the mouse, whose true value is being fetched.
    std::optional<Point> hovered() const { return hovered_; }

    /// What a layer shows in place of the frame, if one does.
    std::optional<Cover> cover() const;

    /// Screen pixels to an image pixel.
    double magnification() const { return mapping().zoom * devicePixelRatioF(); }
    void set_magnification(double magnification);
    /// To the next round magnification, up or down.
    void step_zoom(bool closer);
    void fit();

    void add_layer(std::shared_ptr<ImageLayer> layer);
    /// Painted once over the whole view, above the layers.
    void set_annotations(std::function<void(QPainter&)> paint);
    void repaint_layers();
    /// Called once, when the first frame has reached the screen.
    void on_first_frame(std::function<void()> shown) { first_frame_shown_ = std::move(shown); }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    std::optional<Picture> take_picture() override;
    std::vector<Placement> placements() const override;
    void swapped() override;

    ViewMapping pane_at(QPointF position) const;
    ImageMouseEvent in_image(const QMouseEvent& event) const;
    ImageLayer* first_to_take(const std::function<bool(ImageLayer&)>& offer) const;
    void zoom_about(QPointF position, double magnification);
    void pan_by(QPointF distance);
    void view_changed();
    void follow_mouse();
    void paint_layers();

    LiveModel& model_;
    QWidget* surface_;
    QWidget* canvas_;
    std::vector<std::shared_ptr<ImageLayer>> layers_;
    std::function<void(QPainter&)> annotations_;
    std::function<void()> first_frame_shown_;

    bool frame_waiting_ = false;
    bool blank_ = true;  ///< The source has shown no frame yet.
    QSize image_{0, 0};
    std::optional<QSize> raw_;
    std::optional<std::uint64_t> unreported_ticket_;
    std::optional<double> zoom_;  ///< Empty: fitted.
    QPointF centre_;              ///< The image point in the middle of a pane, unless fitted.

    std::optional<QPointF> mouse_;
    std::optional<Point> hovered_;
    QPointF pressed_at_;
    ImageLayer* dragging_ = nullptr;
    bool panning_ = false;
};

}  // namespace ringscope::ui
