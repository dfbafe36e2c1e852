#include "ui/view/annotations.h"

#include <QPainter>

#include <cmath>

#include "core/figure/scales.h"
#include "core/settings/per_channel.h"
#include "ui/view/viewport.h"
#include "ui/widgets/form.h"

namespace ringscope::ui {
namespace {

constexpr double annotation_margin = 10;

}  // namespace

QImage colour_strip(const ColourMap& colours) {
    QImage strip(static_cast<int>(colours.size()), 1, QImage::Format_RGB32);
    int x = 0;
    for (const Rgb& colour : colours) strip.setPixel(x++, 0, qRgb(colour.r, colour.g, colour.b));
    return strip;
}

void paint_plate(QPainter& painter, const QRectF& area) {
    painter.setPen(QColor(255, 255, 255, 24));
    painter.setBrush(QColor(20, 22, 27, 220));
    painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
}

Annotations::Annotations(LiveModel& model, Viewport& viewport)
    : QObject(&viewport), model_(model), viewport_(viewport) {
    viewport.set_annotations([this](QPainter& painter) { paint(painter); });
    connect(&model, &LiveModel::refreshed, this, &Annotations::refresh);
}

void Annotations::show_colour_bar(bool shown) {
    colour_bar_ = shown;
    viewport_.repaint_layers();
}

void Annotations::show_scale_bar(bool shown) {
    scale_bar_ = shown;
    viewport_.repaint_layers();
}

std::vector<Annotations::Bar> Annotations::colour_bars() const {
    const auto& frame = model_.measurements();
    if (!frame) return {};
    const StreamStatus& status = model_.status();
    const QString symbol = to_qt(result_symbol(model_.settings()));
    if (frame->merged.empty()) return {{frame->range, status.colours, symbol}};
    std::vector<Bar> bars;
    for (int channel = 0; channel < std::ssize(frame->merged) && channel < std::ssize(status.merged_colours);
         ++channel) {
        if (model_.settings().display.hidden_channels.contains(channel)) continue;
        const QString name = symbol.isEmpty() ? QString("Channel %1").arg(channel)
                                              : QString("%1 of %2").arg(symbol).arg(channel);
        bars.push_back({frame->merged[channel].range, status.merged_colours[channel], name});
    }
    return bars;
}

void Annotations::refresh() {
    const StreamStatus& status = model_.status();
    Content content{.colour_bars = colour_bars(),
                    .pixel_size_um = result_pixel_size_um(status),
                    .banner = banner_.update(status)};
    if (const auto cover = viewport_.cover()) {
        content.colour_bars.clear();
        if (cover->range) content.colour_bars.push_back({*cover->range, grey_map(), cover->quantity});
    }
    if (content == content_) return;
    content_ = std::move(content);
    viewport_.repaint_layers();
}

void Annotations::paint(QPainter& painter) const {
    if (viewport_.mapping().image.isEmpty()) {
        if (content_.banner) paint_banner(painter);
        return;
    }
    if (colour_bar_ && !content_.colour_bars.empty()) paint_colour_bars(painter);
    if (scale_bar_ && content_.pixel_size_um) paint_scale_bar(painter);
    paint_pane_titles(painter);
    if (!content_.banner || !content_.banner->alarms) return;
    painter.setPen(QPen(overlay_error, 6));
    painter.setBrush(QColor(0, 0, 0, 130));
    painter.drawRect(viewport_.rect());
}

void Annotations::paint_colour_bars(QPainter& painter) const {
    const double line = painter.fontMetrics().height();
    const double pitch = line + 16;
    const QSizeF size(200, pitch * static_cast<double>(content_.colour_bars.size()) + 8);
    const QRectF plate(viewport_.width() - annotation_margin - size.width(),
                       viewport_.height() - annotation_margin - size.height(), size.width(), size.height());
    paint_plate(painter, plate);
    QRectF strip(plate.left() + 8, plate.top() + 8, plate.width() - 16, 9);
    for (const Bar& bar : content_.colour_bars) {
        painter.drawImage(strip, colour_strip(bar.colours));
        const QRectF labels(strip.left(), strip.bottom() + 3, strip.width(), line);
        painter.setPen(overlay_text);
        painter.drawText(labels, Qt::AlignLeft, number_text(bar.range.lo, 3));
        painter.drawText(labels, Qt::AlignRight, number_text(bar.range.hi, 3));
        painter.setPen(overlay_muted);
        painter.drawText(labels, Qt::AlignHCenter, bar.quantity);
        strip.translate(0, pitch);
    }
}

void Annotations::paint_scale_bar(QPainter& painter) const {
    const double zoom = viewport_.mapping().zoom;
    const ScaleBar bar = scale_bar_within(140 / zoom, content_.pixel_size_um);
    const double length = bar.pixels * zoom;
    const QSizeF size(length + 16, painter.fontMetrics().height() + 24);
    const QRectF plate({annotation_margin, viewport_.height() - annotation_margin - size.height()}, size);
    paint_plate(painter, plate);
    painter.fillRect(QRectF(plate.left() + 8, plate.top() + 10, length, 4), overlay_text);
    painter.setPen(overlay_text);
    painter.drawText(plate.adjusted(0, 20, 0, 0), Qt::AlignHCenter, to_qt(bar.label));
}

void Annotations::paint_pane_titles(QPainter& painter) const {
    const auto panes = viewport_.panes();
    if (panes.size() == 1) return;
    for (const auto& [view, title] :
         {std::pair(panes.front(), "Raw"), std::pair(panes.back(), "Processed")}) {
        QRectF chip(QPointF(), painter.fontMetrics().size(0, title) + QSize(16, 8));
        chip.moveTopRight(view.pane.topRight() + QPointF(-annotation_margin, annotation_margin));
        paint_plate(painter, chip);
        painter.setPen(overlay_text);
        painter.drawText(chip, Qt::AlignCenter, title);
    }
}

void Annotations::paint_banner(QPainter& painter) const {
    const Banner& banner = *content_.banner;
    constexpr int flags = Qt::AlignHCenter | Qt::TextWordWrap;
    const QRect room(0, 0, std::min(440, viewport_.width() - 60), viewport_.height());
    const int detail_height =
        banner.detail.isEmpty() ? 0
                                : painter.fontMetrics().boundingRect(room, flags, banner.detail).height() + 6;
    const QFont body = painter.font();
    QFont heading = body;
    heading.setBold(true);
    heading.setPointSizeF(body.pointSizeF() * 1.35);
    const int title_height = QFontMetrics(heading).height();

    QRectF text(0, 0, room.width(), title_height + detail_height);
    text.moveCenter(QRectF(viewport_.rect()).center());
    paint_plate(painter, text.adjusted(-18, -14, 18, 14));
    painter.setFont(heading);
    painter.setPen(banner.alarms ? overlay_error : overlay_text);
    painter.drawText(text, flags, banner.title);
    painter.setFont(body);
    painter.setPen(overlay_text);
    painter.drawText(text.adjusted(0, title_height + 6, 0, 0), flags, banner.detail);
}

}  // namespace ringscope::ui
