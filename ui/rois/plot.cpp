#include "ui/rois/plot.h"

#include <qcustomplot.h>

#include <algorithm>

#include "core/figure/scales.h"
#include "ui/rois/plot_overlay.h"
#include "ui/theme.h"
#include "ui/widgets/form.h"

namespace ringscope::ui {
namespace {

/// An axis ticker that can keep to whole numbers, as frames need.
class PlotTicker : public QCPAxisTicker {
public:
    explicit PlotTicker(const bool& whole) : whole_(whole) { setTickCount(8); }

protected:
    double getTickStep(const QCPRange& range) override {
        const double step = QCPAxisTicker::getTickStep(range);
        return whole_ ? std::max(1.0, std::floor(step)) : step;
    }

private:
    const bool& whole_;
};

/// Paints on top of everything else.
class PlotTopLayer : public QCPLayerable {
public:
    PlotTopLayer(QCustomPlot* canvas, std::function<void(QPainter&)> paint)
        : QCPLayerable(canvas, "legend"), paint_(std::move(paint)) {}

protected:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
    void draw(QCPPainter* painter) override { paint_(*painter); }

private:
    std::function<void(QPainter&)> paint_;
};

void style_plot_axis(QCPAxis& axis, const QFont& font) {
    axis.setLayer("axes");
    axis.setBasePen(theme().muted);
    axis.setTickPen(theme().muted);
    axis.setSubTicks(false);
    axis.setTickLabelColor(theme().muted);
    axis.setTickLabelFont(font);
    axis.setLabelColor(theme().text);
    axis.setLabelFont(font);
    axis.setLabelPadding(2);
    axis.setPadding(3);
    axis.grid()->setLayer("grid");
    axis.grid()->setPen(QPen(theme().line, 0, Qt::DotLine));
    axis.grid()->setZeroLinePen(QPen(theme().line, 0));
}

/// A strip has room for no more, and one would give no scale.
void keep_two_ticks(QCPAxis& axis) {
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    const std::vector<double> ticks = round_ticks({axis.range().lower, axis.range().upper}, 8);
    if (!ticks.empty()) {
        for (const double tick : {ticks.front(), ticks.back()})
            ticker->addTick(tick, number_text(tick + 0.0));
    }
    axis.setTicker(ticker);
}

QCPGraph* add_plot_graph(QCPAxisRect* area, const Curve& curve) {
    QCPGraph* graph =
        area->parentPlot()->addGraph(area->axis(QCPAxis::atBottom), area->axis(QCPAxis::atLeft));
    graph->setData(curve.x, curve.y, true);
    return graph;
}

}  // namespace

Plot::Plot(int usual_height)
    : usual_height_(usual_height),
      canvas_(new QCustomPlot(this)),
      margins_(new QCPMarginGroup(canvas_)),
      readout_(make_note({}, Tone::normal)) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(canvas_);
    setMinimumHeight(110);
    setMouseTracking(true);
    canvas_->setAttribute(Qt::WA_TransparentForMouseEvents);
    canvas_->setFocusPolicy(Qt::NoFocus);
    canvas_->setLocale(QLocale::c());
    canvas_->setAutoAddPlottableToLegend(false);
    canvas_->setPlottingHint(QCP::phFastPolylines);
    canvas_->plotLayout()->setRowSpacing(0);
    canvas_->axisRect()->setMinimumSize(20, 12);
    canvas_->yAxis->ticker()->setTickCount(4);
    new PlotTopLayer(canvas_, [this](QPainter& painter) {
        PlotGeometry geometry{{}, {canvas_->yAxis->range().lower, canvas_->yAxis->range().upper}};
        for (int i = 0; i < canvas_->axisRectCount(); ++i)
            geometry.areas.emplace_back(canvas_->axisRect(i)->rect());
        PlotMarks marks = marks_;
        if (drag_) marks.baseline = drag_;
        painter.setFont(font());
        paint_plot_overlay(painter, geometry, content_, marks);
    });

    readout_->setParent(this);
    readout_->setObjectName("plot readout");
    readout_->setWordWrap(false);
    readout_->setMargin(3);
    readout_->setAutoFillBackground(true);
    readout_->setAttribute(Qt::WA_TransparentForMouseEvents);
    readout_->hide();
    follow_theme(this, [this] { restyle(); });
}

void Plot::show_content(PlotContent content) {
    content_ = std::move(content);
    canvas_->clearGraphs();
    arrange_strips(content_.strips.size());
    fill(canvas_->axisRect(), {content_.y_label, content_.curves, content_.dots}, content_.y_range);
    int index = 0;
    for (const PlotStrip& strip : content_.strips) {
        QCPAxisRect* area = canvas_->axisRect(++index);
        fill(area, strip, std::nullopt);
        area->setMinimumSize(20, plot_strip_height(height()));
        area->setMaximumSize(QWIDGETSIZE_MAX, plot_strip_height(height()));
        keep_two_ticks(*area->axis(QCPAxis::atLeft));
    }

    const bool has_rows = !content_.rows.empty();
    canvas_->yAxis->setTicks(!has_rows);
    canvas_->yAxis->grid()->setVisible(!has_rows);
    // The rows' names are painted into the room between the axis and its label.
    canvas_->yAxis->setLabelPadding(has_rows ? 72 : 2);
    canvas_->axisRect()->setMinimumMargins({64, 6, content_.bar || content_.picture ? 68 : 14, 0});
    describe_pointer();
    replot_soon();
}

void Plot::arrange_strips(std::size_t count) {
    QCPLayoutGrid* grid = canvas_->plotLayout();
    const int areas = static_cast<int>(count) + 1;
    if (areas == grid->rowCount()) return;
    for (int row = grid->rowCount() - 1; row >= areas; --row) grid->removeAt(row);
    grid->simplify();
    while (grid->rowCount() < areas) grid->addElement(grid->rowCount(), 0, new QCPAxisRect(canvas_));
    restyle();
}

void Plot::fill(QCPAxisRect* area, const PlotStrip& part, std::optional<Range> y_range) {
    const QCPRange x(content_.x_range.lo, content_.x_range.hi);
    std::optional<QCPRange> values;
    for (const Curve& curve : part.curves) {
        QCPGraph* graph = add_plot_graph(area, curve);
        const auto shown =
            std::ranges::upper_bound(curve.x, x.upper) - std::ranges::lower_bound(curve.x, x.lower);
        // Thin lines are many times quicker to draw, and jagged ones quicker again.
        const auto points = shown * std::ssize(part.curves);
        graph->setPen(QPen(curve.colour, points <= 600 || (curve.stands_out && shown <= 600) ? 1.6 : 0));
        graph->setAntialiased(points <= 4000);
        if (shown <= 40) graph->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssDisc, 3));
        bool found = false;
        const QCPRange range = graph->getValueRange(found, QCP::sdBoth, x);
        if (found) values = values.value_or(range).expanded(range);
    }
    for (const Curve& curve : part.dots) {
        QCPGraph* graph = add_plot_graph(area, curve);
        graph->setLineStyle(QCPGraph::lsNone);
        graph->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssCircle, theme().text, curve.colour, 5));
    }
    const QCPRange fit = values.value_or(QCPRange(0, 1));
    const double margin = fit.size() > 0 ? fit.size() * 0.08 : std::max(1e-3, std::abs(fit.lower) * 0.01);
    const Range y = y_range.value_or(Range{fit.lower - margin, fit.upper + margin});
    area->axis(QCPAxis::atLeft)->setRange(y.lo, y.hi);
    area->axis(QCPAxis::atLeft)->setLabel(part.y_label);

    const bool is_lowest = area == canvas_->axisRect(canvas_->axisRectCount() - 1);
    area->axis(QCPAxis::atBottom)->setRange(x);
    area->axis(QCPAxis::atBottom)->setTickLabels(is_lowest);
    area->axis(QCPAxis::atBottom)->setLabel(is_lowest ? content_.x_label : QString());
}

void Plot::show_marks(PlotMarks marks) {
    if (marks == marks_) return;
    marks_ = std::move(marks);
    replot_soon();
}

double Plot::position_of(double x) const {
    return canvas_->xAxis->coordToPixel(x);
}

double Plot::height_of(double y) const {
    return canvas_->yAxis->coordToPixel(y);
}

PlotSpot Plot::spot_at(QPointF position) const {
    int index = canvas_->axisRectCount() - 1;
    while (index > 0 && position.y() < canvas_->axisRect(index)->outerRect().top()) --index;
    return {std::clamp(canvas_->xAxis->pixelToCoord(position.x()), content_.x_range.lo, content_.x_range.hi),
            canvas_->axisRect(index)->axis(QCPAxis::atLeft)->pixelToCoord(position.y()),
            index > 0 ? std::optional<std::size_t>(index - 1) : std::nullopt};
}

// A crowded plot is redrawn less often, so that it never takes more than a sixth of the GUI thread.
void Plot::replot_soon() {
    if (std::exchange(replot_due_, true)) return;
    QTimer::singleShot(static_cast<int>(rest_.remainingTime()), this, [this] {
        replot_due_ = false;
        canvas_->replot();
        rest_.setRemainingTime(std::min(1000, qRound(5 * canvas_->replotTime())));
    });
}

void Plot::restyle() {
    canvas_->setBackground(theme().base);
    for (int i = 0; i < canvas_->axisRectCount(); ++i) {
        QCPAxisRect* area = canvas_->axisRect(i);
        area->setMarginGroup(QCP::msLeft | QCP::msRight, margins_);
        if (i > 0) area->setMinimumMargins({0, 6, 0, 0});
        area->axis(QCPAxis::atBottom)->setTicker(QSharedPointer<PlotTicker>::create(content_.whole_x));
        for (QCPAxis* axis : area->axes(QCPAxis::atBottom | QCPAxis::atLeft)) style_plot_axis(*axis, font());
    }
    replot_soon();
}

void lay_out_plot_panel(QWidget* panel, Plot* plot, QWidget* hint, std::initializer_list<QWidget*> controls) {
    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(8, 0, 6, 0);
    bar->addWidget(hint, 1);
    for (QWidget* control : controls) bar->addWidget(control);
    auto* column = new QVBoxLayout(panel);
    column->setContentsMargins(0, 0, 0, 3);
    column->setSpacing(3);
    column->addWidget(plot, 1);
    column->addLayout(bar);
}

}  // namespace ringscope::ui
