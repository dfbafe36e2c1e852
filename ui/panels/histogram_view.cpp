#include "ui/panels/histogram_view.h"

#include <QMouseEvent>
#include <QPainter>

#include <array>
#include <cmath>

#include "core/settings/per_channel.h"
#include "ui/theme.h"
#include "ui/view/annotations.h"
#include "ui/widgets/form.h"

namespace ringscope::ui {
namespace {

constexpr double colour_strip_height = 7;

/// An end of the axis, with enough digits to tell it from its neighbouring values, since values are counted
/// against it.
QString axis_end_text(double end, Range axis) {
    const double spans = std::max(std::abs(axis.lo), std::abs(axis.hi)) / (axis.hi - axis.lo);
    return number_text(end, 5 + static_cast<int>(std::log10(std::max(spans, 1.0))));
}

/// The numbers on screen, as if this channel of a merge were the only one.
std::optional<Measurements> measurements_of_channel(const LiveModel& model, std::size_t channel) {
    const auto& frame = model.measurements();
    if (!frame || channel >= std::max<std::size_t>(frame->merged.size(), 1)) return std::nullopt;
    if (frame->merged.empty()) return frame;
    return Measurements{.format = frame->format,
                        .channels = {frame->channels[channel]},
                        .range = frame->merged[channel].range};
}

}  // namespace

std::optional<Range> display_range(const LiveModel& model, int channel) {
    const DisplaySettings display = display_of(model.settings(), channel);
    if (display.range_mode == RangeMode::fixed) return display.range;
    const auto& frame = model.measurements();
    if (!frame) return std::nullopt;
    return channel < std::ssize(frame->merged) ? frame->merged[channel].range : frame->range;
}

HistogramView::HistogramView(LiveModel& model, int channel) : model_(model), channel_(channel) {
    setFixedHeight(104);
    setCursor(Qt::SplitHCursor);
    setAccessibleName("Histogram chart");
    setToolTip(plain_tooltip(
        "How many pixels have each value. Values beyond an end of the axis are counted beside it. "
        "Drag the two lines to set the contrast; that changes no measured "
        "value. On a signed result they mirror each other, unless you hold Shift."));
    connect(&model, &LiveModel::refreshed, this, &HistogramView::refresh);
}

void HistogramView::set_logarithmic(bool logarithmic) {
    logarithmic_ = logarithmic;
    update();
}

void HistogramView::refresh() {
    // The axis must hold still under the mouse, and the bins must be those that it was fitted to.
    if (dragging_lower_) return;
    frame_ = measurements_of_channel(model_, channel_);
    if (frame_) axis_.fit(*frame_, model_.settings().display.histogram_range);
    setAccessibleDescription(frame_ ? axis_labels().join(" to ") : QString());
    update();
}

QStringList HistogramView::axis_labels() const {
    const Range& axis = axis_.range();
    const bool whole = holds_whole_numbers(*frame_);
    QString left = axis_end_text(whole ? std::ceil(axis.lo) + 0.0 : axis.lo, axis);
    QString right = axis_end_text(whole ? std::floor(axis.hi) : axis.hi, axis);
    if (axis_.outside().below > 0) left += QString(" (%1 below)").arg(axis_.outside().below);
    if (axis_.outside().above > 0) right += QString(" (%1 above)").arg(axis_.outside().above);
    return {left, right};
}

QRectF HistogramView::plot() const {
    return QRectF(rect()).adjusted(1, 1, -1, -colour_strip_height - fontMetrics().height() - 2);
}

double HistogramView::x_of(double value) const {
    const Range& axis = axis_.range();
    return plot().left() + plot().width() * std::clamp((value - axis.lo) / (axis.hi - axis.lo), 0.0, 1.0);
}

void HistogramView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(plot(), theme().base);
    if (!frame_) return;
    paint_bins(painter, *frame_);
    paint_limits(painter, display_range(model_, channel_).value_or(frame_->range));
    paint_axis(painter);
}

void HistogramView::paint_bins(QPainter& painter, const Measurements& frame) const {
    // One bar for each column of the widget, as high as the fullest bin that falls on it.
    const QRectF area = plot();
    const Range& axis = axis_.range();
    const bool whole = holds_whole_numbers(frame);
    std::vector<std::vector<double>> channels;
    double tallest = 1e-9;
    for (const ChannelSummary& channel : frame.channels) {
        auto& columns = channels.emplace_back(static_cast<std::size_t>(width()) + 1);
        for (std::size_t bin = 0; bin < channel.histogram.bins.size(); ++bin) {
            const Range extent = extent_of_bin(channel.histogram, bin, whole);
            if (extent.hi <= extent.lo || extent.hi < axis.lo || extent.lo > axis.hi) continue;
            // Bins of whole numbers hold unequal numbers of values, which would draw as a comb.
            const double count = channel.histogram.bins[bin] / (whole ? extent.hi - extent.lo : 1);
            const double height = logarithmic_ ? std::log1p(count) : count;
            tallest = std::max(tallest, height);
            const auto first = static_cast<std::size_t>(x_of(extent.lo));
            const auto end = std::max(first + 1, static_cast<std::size_t>(x_of(extent.hi)));
            for (std::size_t x = first; x < end; ++x) columns[x] = std::max(columns[x], height);
        }
    }
    constexpr std::array primaries{QColor(235, 70, 60, 140), QColor(50, 190, 90, 140),
                                   QColor(60, 130, 245, 140)};
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        const QColor colour = channels.size() == 1 ? theme().muted : primaries.at(channel);
        int x = 0;
        for (const double height : channels[channel]) {
            const int bar = qCeil(height / tallest * (area.height() - 4));
            painter.fillRect(x++, qRound(area.bottom()) - bar, 1, bar, colour);
        }
    }
}

void HistogramView::paint_limits(QPainter& painter, Range range) const {
    const QRectF area = plot();
    const Range& axis = axis_.range();
    const StreamStatus& status = model_.status();
    const QImage colours = colour_strip(
        channel_ < std::ssize(status.merged_colours) ? status.merged_colours[channel_] : status.colours);
    const double span = range.hi - range.lo;
    for (int x = qRound(area.left()); x < area.right(); ++x) {
        const double value = axis.lo + (x + 0.5 - area.left()) / area.width() * (axis.hi - axis.lo);
        const double level = span > 0 ? (value - range.lo) / span : value > range.lo ? 1 : 0;
        painter.fillRect(QRectF(x, area.bottom(), 1, colour_strip_height),
                         colours.pixelColor(qRound(255 * std::clamp(level, 0.0, 1.0)), 0));
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme().accent, 1.5));
    painter.setBrush(theme().accent);
    for (const double x : {x_of(range.lo), x_of(range.hi)}) {
        painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom() + colour_strip_height));
        painter.drawRoundedRect(QRectF(x - 2.5, area.center().y() - 8, 5, 16), 2, 2);
    }
}

void HistogramView::paint_axis(QPainter& painter) const {
    const QRectF room = QRectF(rect()).adjusted(1, plot().bottom() + colour_strip_height + 2, -1, 0);
    const QStringList labels = axis_labels();
    const double excess = fontMetrics().horizontalAdvance(labels.join("  ")) / room.width();
    if (excess > 1) {
        QFont narrow = font();
        narrow.setPointSizeF(narrow.pointSizeF() / excess);
        painter.setFont(narrow);
    }
    painter.setPen(theme().muted);
    painter.drawText(room, Qt::AlignLeft, labels.front());
    painter.drawText(room, Qt::AlignRight, labels.back());
}

void HistogramView::mousePressEvent(QMouseEvent* event) {
    const auto range = display_range(model_, channel_);
    if (!range || !model_.measurements() || event->button() != Qt::LeftButton) return;
    dragging_lower_ = event->position().x() < (x_of(range->lo) + x_of(range->hi)) / 2;
}

void HistogramView::mouseMoveEvent(QMouseEvent* event) {
    if (!dragging_lower_ || !model_.measurements()) return;
    const Range& axis = axis_.range();
    const double span = axis.hi - axis.lo;
    const double step =
        holds_whole_numbers(*model_.measurements()) ? 1 : std::pow(10, std::floor(std::log10(span)) - 3);
    const double steps = (axis.lo + (event->position().x() - plot().left()) / plot().width() * span) / step;
    const double value = number_text(std::round(steps) * step, 12).toDouble();
    Range range = *display_range(model_, channel_);
    if (info_of(model_.settings().process.operation).is_signed &&
        !event->modifiers().testFlag(Qt::ShiftModifier)) {
        const double limit = std::max(step, *dragging_lower_ ? -value : value);
        range = {-limit, limit};
    } else if (*dragging_lower_) {
        range.lo = std::min(value, range.hi - step);
    } else {
        range.hi = std::max(value, range.lo + step);
    }
    model_.edit([&](Settings& settings) { set_range_of(settings, channel_, {RangeMode::fixed, range}); });
    update();
}

void HistogramView::mouseReleaseEvent(QMouseEvent* /*event*/) {
    dragging_lower_.reset();
}

}  // namespace ringscope::ui
