#include "ui/view/viewport.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <array>
#include <cmath>

namespace ringscope::ui {
namespace {

constexpr std::array round_magnifications{1 / 64.0, 1 / 32.0, 1 / 16.0, 0.125, 0.25, 1 / 3.0, 0.5,
                                          0.75,     1.0,      1.5,      2.0,   3.0,  4.0,     6.0,
                                          8.0,      12.0,     16.0,     24.0,  32.0, 64.0};
constexpr double pane_gap = 4;
constexpr double key_pan_distance = 40;

QSize size_of(const Picture::Plane& plane) {
    return {plane.size.width, plane.size.height};
}

}  // namespace

Viewport::Viewport(LiveModel& model, bool use_gl)
    : model_(model),
      surface_(use_gl ? make_gl_surface(*this, this) : make_painter_surface(*this, this)),
      canvas_(new QWidget(this)) {
    surface_->setAttribute(Qt::WA_TransparentForMouseEvents);
    canvas_->setAttribute(Qt::WA_TransparentForMouseEvents);
    canvas_->installEventFilter(this);
    setAccessibleName("Image");
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setMinimumSize(320, 200);
    connect(&model, &LiveModel::frame_ready, surface_, [this] {
        frame_waiting_ = true;
        surface_->update();
    });
    connect(&model, &LiveModel::source_opened, surface_, [this] {
        blank_ = !model_.measurements();
        view_changed();
    });
    // Qt drops updates while the window is minimised, and the frame is not announced twice.
    connect(&model, &LiveModel::refreshed, surface_, [this] {
        if (frame_waiting_) surface_->update();
    });
}

Viewport::~Viewport() {
    delete surface_;  // It calls back into this object, so it must go first.
    delete canvas_;
}

std::vector<ViewMapping> Viewport::panes() const {
    const double ratio = devicePixelRatioF();
    const double pane_width = raw_ ? std::floor((width() - pane_gap) / 2) : width();
    const QSizeF image = image_.expandedTo({1, 1});
    const double zoom = zoom_.value_or(std::min(pane_width / image.width(), height() / image.height()));
    const QPointF centre = zoom_ ? centre_ : QRectF({}, image).center();

    const auto pane_from = [&](double left) {
        const QRectF pane(left, 0, pane_width, height());
        // On a whole screen pixel, so that at 100% no pixel is doubled or lost.
        const QPointF origin = QPointF(((pane.center() - centre * zoom) * ratio).toPoint()) / ratio;
        return ViewMapping{blank_ ? QSize(0, 0) : image_, pane, origin, zoom};
    };
    if (!raw_) return {pane_from(0)};
    return {pane_from(0), pane_from(width() - pane_width)};
}

void Viewport::set_magnification(double magnification) {
    zoom_about(mapping().pane.center(), magnification);
}

void Viewport::step_zoom(bool closer) {
    const auto& steps = round_magnifications;
    const auto* next = closer ? std::upper_bound(steps.begin(), steps.end() - 1, magnification() * 1.01)
                              : std::lower_bound(steps.begin() + 1, steps.end(), magnification() * 0.99) - 1;
    zoom_about(mouse_.value_or(mapping().pane.center()), *next);
}

void Viewport::fit() {
    zoom_.reset();
    view_changed();
}

void Viewport::add_layer(std::shared_ptr<ImageLayer> layer) {
    layers_.push_back(std::move(layer));
    repaint_layers();
}

std::optional<Cover> Viewport::cover() const {
    const ImageLayer* covering = first_to_take([](ImageLayer& layer) { return layer.cover().has_value(); });
    return covering != nullptr ? covering->cover() : std::nullopt;
}

void Viewport::set_annotations(std::function<void(QPainter&)> paint) {
    annotations_ = std::move(paint);
}

void Viewport::repaint_layers() {
    canvas_->update();
}

std::optional<Picture> Viewport::take_picture() {
    frame_waiting_ = false;
    auto frame = model_.take_frame();
    if (!frame) return std::nullopt;
    unreported_ticket_ = frame->ticket;
    const Picture& picture = frame->picture;
    const auto raw = picture.raw ? std::optional(size_of(*picture.raw)) : std::nullopt;
    if (std::exchange(blank_, false) || size_of(picture.result) != image_ || raw != raw_) {
        if (size_of(picture.result) != image_) zoom_.reset();
        image_ = size_of(picture.result);
        raw_ = raw;
        QMetaObject::invokeMethod(this, &Viewport::view_changed, Qt::QueuedConnection);
    }
    return std::move(frame->picture);
}

std::vector<Placement> Viewport::placements() const {
    if (blank_) return {};
    const auto views = panes();
    std::vector<Placement> placements{{false, views.back().image_rect(), views.back().pane}};
    if (raw_) {
        // The raw frame is not binned, and keeps the edge that binning drops.
        const int bin =
            std::max(1, std::min(raw_->width() / image_.width(), raw_->height() / image_.height()));
        const ViewMapping& view = views.front();
        placements.push_back({true, {view.origin, QSizeF(*raw_) * view.zoom / bin}, view.pane});
    }
    return placements;
}

void Viewport::swapped() {
    if (!unreported_ticket_) return;
    model_.stream().view().report_shown(*std::exchange(unreported_ticket_, std::nullopt), Clock::now());
    if (first_frame_shown_) std::exchange(first_frame_shown_, nullptr)();
}

ViewMapping Viewport::pane_at(QPointF position) const {
    return position.x() < width() / 2.0 ? panes().front() : panes().back();
}

ImageMouseEvent Viewport::in_image(const QMouseEvent& event) const {
    // A drag stays in the pane where it began.
    const ViewMapping view = pane_at(dragging_ != nullptr ? pressed_at_ : event.position());
    return {view.to_image(event.position()), view.zoom, event.button(), event.buttons(), event.modifiers()};
}

ImageLayer* Viewport::first_to_take(const std::function<bool(ImageLayer&)>& offer) const {
    if (blank_) return nullptr;
    const auto taker =
        std::find_if(layers_.rbegin(), layers_.rend(), [&](const auto& layer) { return offer(*layer); });
    return taker == layers_.rend() ? nullptr : taker->get();
}

void Viewport::zoom_about(QPointF position, double magnification) {
    const ViewMapping view = pane_at(position);
    zoom_ = std::clamp(magnification, round_magnifications.front(), round_magnifications.back()) /
            devicePixelRatioF();
    centre_ = view.to_image(position) + (view.pane.center() - position) / *zoom_;
    pan_by({});
}

void Viewport::pan_by(QPointF distance) {
    if (!zoom_) return;
    centre_ -= distance / *zoom_;
    centre_ = {std::clamp<double>(centre_.x(), 0, image_.width()),
               std::clamp<double>(centre_.y(), 0, image_.height())};
    view_changed();
}

void Viewport::view_changed() {
    surface_->update();
    canvas_->update();
    follow_mouse();
}

void Viewport::follow_mouse() {
    hovered_.reset();
    if (mouse_) {
        const QPointF at = pane_at(*mouse_).to_image(*mouse_);
        const QPoint pixel(qFloor(at.x()), qFloor(at.y()));
        if (QRect({}, image_).contains(pixel)) hovered_ = Point{pixel.x(), pixel.y()};
    }
    model_.set_probes(this, hovered_ ? std::vector{*hovered_} : std::vector<Point>{});
}

void Viewport::paint_layers() {
    QPainter painter(canvas_);
    painter.setRenderHint(QPainter::Antialiasing);
    for (const ViewMapping& view : blank_ ? std::vector<ViewMapping>{} : panes()) {
        for (const auto& layer : layers_) {
            painter.save();
            painter.setClipRect(view.pane);
            layer->paint(painter, view);
            painter.restore();
        }
    }
    if (annotations_) annotations_(painter);
}

bool Viewport::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() != QEvent::Paint) return false;
    paint_layers();
    return true;
}

void Viewport::resizeEvent(QResizeEvent* /*event*/) {
    surface_->resize(size());
    canvas_->resize(size());
    follow_mouse();
}

void Viewport::mousePressEvent(QMouseEvent* event) {
    if (dragging_ != nullptr || panning_) return;
    pressed_at_ = event->position();
    mouse_ = pressed_at_;
    if (event->button() != Qt::MiddleButton) {
        dragging_ = first_to_take([&](ImageLayer& layer) { return layer.mouse_pressed(in_image(*event)); });
    }
    panning_ = dragging_ == nullptr && event->button() != Qt::RightButton;
    if (panning_ && zoom_) setCursor(Qt::ClosedHandCursor);
}

void Viewport::mouseDoubleClickEvent(QMouseEvent* event) {
    const auto offer = [&](ImageLayer& layer) { return layer.mouse_double_clicked(in_image(*event)); };
    if (first_to_take(offer) == nullptr) mousePressEvent(event);
}

void Viewport::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons() == Qt::NoButton) {  // A menu or a dialog may have swallowed the release.
        dragging_ = nullptr;
        panning_ = false;
    }
    const QPointF moved = event->position() - mouse_.value_or(event->position());
    mouse_ = event->position();
    const ImageMouseEvent at = in_image(*event);
    if (panning_) {
        pan_by(moved);
    } else if (dragging_ != nullptr) {
        dragging_->mouse_moved(at);
    } else {
        first_to_take([&](ImageLayer& layer) { return layer.mouse_moved(at); });
        const auto* chooser =
            first_to_take([&](ImageLayer& layer) { return layer.cursor(at) != Qt::ArrowCursor; });
        setCursor(chooser != nullptr ? chooser->cursor(at) : Qt::ArrowCursor);
    }
    follow_mouse();
}

void Viewport::mouseReleaseEvent(QMouseEvent* event) {
    if (event->buttons() != Qt::NoButton) return;
    const ImageMouseEvent at = in_image(*event);
    if (ImageLayer* layer = std::exchange(dragging_, nullptr)) layer->mouse_released(at);
    if (std::exchange(panning_, false)) unsetCursor();
}

void Viewport::leaveEvent(QEvent* /*event*/) {
    mouse_.reset();
    follow_mouse();
}

void Viewport::wheelEvent(QWheelEvent* event) {
    const double notches = event->angleDelta().y() / 120.0;
    if (notches != 0) zoom_about(event->position(), magnification() * std::pow(1.25, notches));
}

void Viewport::keyPressEvent(QKeyEvent* event) {
    if (first_to_take([&](ImageLayer& layer) { return layer.key_pressed(*event); }) != nullptr) return;
    switch (event->key()) {
        case Qt::Key_Left: pan_by({key_pan_distance, 0}); break;
        case Qt::Key_Right: pan_by({-key_pan_distance, 0}); break;
        case Qt::Key_Up: pan_by({0, key_pan_distance}); break;
        case Qt::Key_Down: pan_by({0, -key_pan_distance}); break;
        default: event->ignore();
    }
}

}  // namespace ringscope::ui
