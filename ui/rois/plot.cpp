#include "ui/rois/plot.h"

#include <qcustomplot.h>

#include <algorithm>

#include "ui/theme.h"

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

/// With x along the axis, and y from 0 at the top of the plot to 1 at its bottom.
void place_on_plot(QCPItemPosition* position, double x, double y) {
    position->setTypeY(QCPItemPosition::ptAxisRectRatio);
    position->setCoords(x, y);
}

void add_upright_line(QCustomPlot* canvas, double x, const QPen& pen) {
    auto* line = new QCPItemLine(canvas);
    place_on_plot(line->start, x, 0);
    place_on_plot(line->end, x, 1);
    line->setPen(pen);
    line->setAntialiased(false);
}

void add_plot_label(QCustomPlot* canvas, double x, const QString& text, const QColor& colour) {
    auto* label = new QCPItemText(canvas);
    place_on_plot(label->position, x, 0);
    label->setPositionAlignment(Qt::AlignTop | Qt::AlignLeft);
    label->setPadding({4, 1, 0, 0});
    label->setFont(canvas->font());
    label->setColor(colour);
    label->setText(text);
}

}  // namespace

Plot::Plot() : canvas_(new QCustomPlot(this)) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(canvas_);
    setMinimumHeight(110);
    canvas_->setAttribute(Qt::WA_TransparentForMouseEvents);
    canvas_->setFocusPolicy(Qt::NoFocus);
    canvas_->setLocale(QLocale::c());
    canvas_->setPlottingHint(QCP::phFastPolylines);
    canvas_->axisRect()->setMinimumMargins({64, 6, 14, 0});
    canvas_->xAxis->setTicker(QSharedPointer<PlotTicker>::create(content_.whole_x));
    canvas_->yAxis->ticker()->setTickCount(4);
    follow_theme(this, [this] { restyle(); });
}

void Plot::show_content(PlotContent content) {
    content_ = std::move(content);
    const auto count = static_cast<int>(content_.curves.size());
    while (canvas_->graphCount() > count) canvas_->removeGraph(canvas_->graphCount() - 1);
    while (canvas_->graphCount() < count) canvas_->addGraph();
    std::optional<QCPRange> values;
    for (int i = 0; i < count; ++i) {
        const Curve& curve = content_.curves[static_cast<std::size_t>(i)];
        QCPGraph* graph = canvas_->graph(i);
        graph->setData(curve.x, curve.y, true);
        // Thin lines are many times quicker to draw, and jagged ones quicker again.
        const qsizetype points = curve.x.size() * count;
        graph->setPen(QPen(curve.colour, points <= 600 ? 1.6 : 0));
        graph->setAntialiased(points <= 4000);
        graph->setScatterStyle(curve.x.size() <= 40 ? QCPScatterStyle(QCPScatterStyle::ssDisc, 3)
                                                    : QCPScatterStyle());
        bool found = false;
        const QCPRange range = graph->getValueRange(found);
        if (found) values = values.value_or(range).expanded(range);
    }
    const QCPRange shown = values.value_or(QCPRange(0, 1));
    const double margin =
        shown.size() > 0 ? shown.size() * 0.08 : std::max(1e-3, std::abs(shown.lower) * 0.01);
    canvas_->yAxis->setRange(shown.lower - margin, shown.upper + margin);
    canvas_->xAxis->setRange(content_.x_range.lo, content_.x_range.hi);
    canvas_->xAxis->setLabel(content_.x_label);
    canvas_->yAxis->setLabel(content_.y_label);
    replot_soon();
}

void Plot::show_marks(PlotMarks marks) {
    if (marks == marks_) return;
    marks_ = std::move(marks);
    draw_marks();
}

double Plot::position_of(double x) const {
    return canvas_->xAxis->coordToPixel(x);
}

double Plot::x_at(double position) const {
    const QCPRange range = canvas_->xAxis->range();
    return std::clamp(canvas_->xAxis->pixelToCoord(position), range.lower, range.upper);
}

void Plot::mousePressEvent(QMouseEvent* event) {
    pressed_at_ = event->position().x();
}

void Plot::mouseMoveEvent(QMouseEvent* event) {
    const double position = event->position().x();
    if (!dragged || event->buttons() != Qt::LeftButton || (!drag_ && std::abs(position - pressed_at_) < 5))
        return;
    drag_ = Range{x_at(std::min(position, pressed_at_)), x_at(std::max(position, pressed_at_))};
    draw_marks();
}

void Plot::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton) return;
    const auto drag = std::exchange(drag_, std::nullopt);
    if (drag && dragged) dragged(*drag);
    if (!drag && clicked) clicked(x_at(event->position().x()));
    draw_marks();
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
    for (QCPAxis* axis : {canvas_->xAxis, canvas_->yAxis}) {
        axis->setBasePen(theme().muted);
        axis->setTickPen(theme().muted);
        axis->setSubTicks(false);
        axis->setTickLabelColor(theme().muted);
        axis->setTickLabelFont(font());
        axis->setLabelColor(theme().text);
        axis->setLabelFont(font());
        axis->setLabelPadding(2);
        axis->setPadding(3);
        axis->grid()->setPen(QPen(theme().line, 0, Qt::DotLine));
        axis->grid()->setZeroLinePen(QPen(theme().line, 0));
    }
    draw_marks();
}

void Plot::draw_marks() {
    canvas_->clearItems();
    if (const auto shaded = drag_ ? drag_ : marks_.baseline) {
        auto* shade = new QCPItemRect(canvas_);
        place_on_plot(shade->topLeft, shaded->lo, 0);
        place_on_plot(shade->bottomRight, shaded->hi, 1);
        QColor tint = theme().accent;
        tint.setAlpha(48);
        shade->setPen(Qt::NoPen);
        shade->setBrush(tint);
        add_plot_label(canvas_, std::max(shaded->lo, content_.x_range.lo), "Baseline", theme().accent);
    }
    for (const PlotMark& event : marks_.events) {
        add_upright_line(canvas_, event.x, QPen(theme().warning, 0, Qt::DashLine));
        add_plot_label(canvas_, event.x, event.label, theme().warning);
    }
    if (marks_.now) add_upright_line(canvas_, *marks_.now, QPen(theme().text, 0));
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
