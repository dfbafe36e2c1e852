#include "ui/panels/histogram_view.h"

#include <QMouseEvent>
#include <QPainter>

#include <array>
#include <cmath>
#include <limits>

#include "ui/theme.h"
#include "ui/view/annotations.h"
#include "ui/widgets/form.h"

namespace ringscope::ui {
namespace {

constexpr double colour_strip_height = 7;

bool holds_whole_numbers(const Measurements& frame) {
    return frame.format.pixel.type != PixelType::float32;
}

/// The values that a bin counts. A whole number v takes up v - 0.5 to v + 0.5.
Range extent_of_bin(const Histogram& histogram, std::size_t bin, bool whole) {
    const Range& range = histogram.range;
    const double width = (range.hi - range.lo + (whole ? 1 : 0)) / 256;
    const double lo = range.lo + width * static_cast<double>(bin);
    return whole ? Range{std::ceil(lo) - 0.5, std::ceil(lo + width) - 0.5} : Range{lo, lo + width};
}

/// The occupied bins, and as much of the display range as lies near them.
std::optional<Range> worth_showing(const Measurements& frame) {
    constexpr double far = std::numeric_limits<double>::max();
    Range data{far, -far};
    for (const ChannelSummary& channel : frame.channels) {
        for (std::size_t bin = 0; bin < channel.histogram.bins.size(); ++bin) {
            if (channel.histogram.bins[bin] == 0) continue;
            const Range extent = extent_of_bin(channel.histogram, bin, holds_whole_numbers(frame));
            data = {std::min(data.lo, extent.lo), std::max(data.hi, extent.hi)};
        }
    }
    if (data.lo >= data.hi) return std::nullopt;
    const double reach = 2 * (data.hi - data.lo);
    return Range{std::clamp(frame.range.lo, data.lo - reach, data.lo),
                 std::clamp(frame.range.hi, data.hi, data.hi + reach)};
}

}  // namespace

std::optional<Range> display_range(const LiveModel& model) {
    const DisplaySettings& display = model.settings().display;
    if (display.range_mode == RangeMode::fixed) return display.range;
    return model.measurements() ? std::optional(model.measurements()->range) : std::nullopt;
}

HistogramView::HistogramView(LiveModel& model) : model_(model) {
    setFixedHeight(104);
    setCursor(Qt::SplitHCursor);
    setAccessibleName("Histogram chart");
    setToolTip(plain_tooltip(
        "How many pixels have each value. Drag the two lines to set the contrast; that changes no measured "
        "value. On a signed result they mirror each other, unless you hold Shift."));
    connect(&model, &LiveModel::refreshed, this, &HistogramView::refresh);
}

void HistogramView::set_logarithmic(bool logarithmic) {
    logarithmic_ = logarithmic;
    update();
}

void HistogramView::refresh() {
    update();
    if (!model_.measurements() || dragging_lower_) return;
    const auto& fixed = model_.settings().display.histogram_range;
    const auto wanted = fixed ? fixed : worth_showing(*model_.measurements());
    if (!wanted || wanted->lo >= wanted->hi) return;
    // An axis that moved with every frame could not be read.
    const double span = wanted->hi - wanted->lo;
    const bool still_fits =
        wanted->lo >= shown_.lo && wanted->hi <= shown_.hi && 2 * span > shown_.hi - shown_.lo;
    const double margin = fixed ? 0 : span * 0.06;
    if (!fixed && still_fits) return;
    shown_ = {wanted->lo - margin, wanted->hi + margin};
    if (const auto sensor = model_.measurements()->format.pixel.sensor_range(); sensor && !fixed) {
        shown_ = {std::max(shown_.lo, std::min(wanted->lo, sensor->lo)),
                  std::min(shown_.hi, std::max(wanted->hi, sensor->hi))};
    }
}

QRectF HistogramView::plot() const {
    return QRectF(rect()).adjusted(1, 1, -1, -colour_strip_height - fontMetrics().height() - 2);
}

double HistogramView::x_of(double value) const {
    return plot().left() +
           plot().width() * std::clamp((value - shown_.lo) / (shown_.hi - shown_.lo), 0.0, 1.0);
}

void HistogramView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(plot(), theme().base);
    const auto& frame = model_.measurements();
    if (!frame) return;
    paint_bins(painter, *frame);
    paint_limits(painter, *display_range(model_));
    paint_axis(painter, *frame);
}

void HistogramView::paint_bins(QPainter& painter, const Measurements& frame) const {
    // One bar for each column of the widget, as high as the fullest bin that falls on it.
    const QRectF area = plot();
    const bool whole = holds_whole_numbers(frame);
    std::vector<std::vector<double>> channels;
    double tallest = 1e-9;
    for (const ChannelSummary& channel : frame.channels) {
        auto& columns = channels.emplace_back(static_cast<std::size_t>(width()) + 1);
        for (std::size_t bin = 0; bin < channel.histogram.bins.size(); ++bin) {
            const Range extent = extent_of_bin(channel.histogram, bin, whole);
            if (extent.hi <= extent.lo || extent.hi < shown_.lo || extent.lo > shown_.hi) continue;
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
    const QImage colours = colour_strip(model_.status().colours);
    const double span = range.hi - range.lo;
    for (int x = qRound(area.left()); x < area.right(); ++x) {
        const double value = shown_.lo + (x + 0.5 - area.left()) / area.width() * (shown_.hi - shown_.lo);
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

void HistogramView::paint_axis(QPainter& painter, const Measurements& frame) const {
    const QRectF labels = QRectF(rect()).adjusted(1, plot().bottom() + colour_strip_height + 2, -1, 0);
    const bool whole = holds_whole_numbers(frame);
    painter.setPen(theme().muted);
    painter.drawText(labels, Qt::AlignLeft, number_text(whole ? std::ceil(shown_.lo) + 0.0 : shown_.lo, 3));
    painter.drawText(labels, Qt::AlignRight, number_text(whole ? std::floor(shown_.hi) : shown_.hi, 3));
    std::uint64_t outside = 0;
    for (const ChannelSummary& channel : frame.channels) {
        outside += std::uint64_t{channel.histogram.below} + channel.histogram.above;
    }
    if (outside > 0) painter.drawText(labels, Qt::AlignHCenter, QString("%1 outside").arg(outside));
}

void HistogramView::mousePressEvent(QMouseEvent* event) {
    const auto range = display_range(model_);
    if (!range || !model_.measurements() || event->button() != Qt::LeftButton) return;
    dragging_lower_ = event->position().x() < (x_of(range->lo) + x_of(range->hi)) / 2;
}

void HistogramView::mouseMoveEvent(QMouseEvent* event) {
    if (!dragging_lower_ || !model_.measurements()) return;
    const double span = shown_.hi - shown_.lo;
    const double step =
        holds_whole_numbers(*model_.measurements()) ? 1 : std::pow(10, std::floor(std::log10(span)) - 3);
    const double steps = (shown_.lo + (event->position().x() - plot().left()) / plot().width() * span) / step;
    const double value = number_text(std::round(steps) * step, 12).toDouble();
    Range range = *display_range(model_);
    if (info_of(model_.settings().process.operation).is_signed &&
        !event->modifiers().testFlag(Qt::ShiftModifier)) {
        const double limit = std::max(step, *dragging_lower_ ? -value : value);
        range = {-limit, limit};
    } else if (*dragging_lower_) {
        range.lo = std::min(value, range.hi - step);
    } else {
        range.hi = std::max(value, range.lo + step);
    }
    model_.edit([&](Settings& settings) {
        settings.display.range_mode = RangeMode::fixed;
        settings.display.range = range;
    });
    update();
}

void HistogramView::mouseReleaseEvent(QMouseEvent* /*event*/) {
    dragging_lower_.reset();
}

}  // namespace ringscope::ui
