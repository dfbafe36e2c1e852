#pragma once

#include <QColor>
#include <QDeadlineTimer>
#include <QList>
#include <QString>
#include <QWidget>

#include <functional>
#include <optional>
#include <vector>

#include "core/frame/geometry.h"

class QCustomPlot;

namespace ringscope::ui {

struct Curve {
    QColor colour;
    QList<double> x;  ///< Ascending.
    QList<double> y;  ///< NaN leaves a gap.
    bool operator==(const Curve&) const = default;
};

struct PlotMark {
    double x = 0;
    QString label;
    bool operator==(const PlotMark&) const = default;
};

/// What is drawn over the curves.
struct PlotMarks {
    std::vector<PlotMark> events;
    std::optional<double> now;
    std::optional<Range> baseline;
    bool operator==(const PlotMarks&) const = default;
};

struct PlotContent {
    QString x_label;
    QString y_label;
    Range x_range{0, 1};
    bool whole_x = false;       ///< Ticks only at whole numbers.
    std::vector<Curve> curves;  ///< The last lies on top. The y axis fits them.
    bool operator==(const PlotContent&) const = default;
};

/// Curves in the theme's colours. It keeps QCustomPlot, which is slow to compile, out of other files.
class Plot : public QWidget {
public:
    Plot();

    void show_content(PlotContent content);
    void show_marks(PlotMarks marks);
    const PlotContent& content() const { return content_; }
    const PlotMarks& marks() const { return marks_; }
    /// Where a value of the x axis lies in this widget.
    double position_of(double x) const;

    /// Each enables its gesture, and gets values of the x axis.
    std::function<void(double)> clicked;
    std::function<void(Range)> dragged;

    QSize sizeHint() const override { return {600, 150}; }

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    void replot_soon();
    void restyle();
    void draw_marks();
    double x_at(double position) const;

    QCustomPlot* canvas_;
    PlotContent content_;
    PlotMarks marks_;
    bool replot_due_ = false;
    QDeadlineTimer rest_;
    double pressed_at_ = 0;
    std::optional<Range> drag_;
};

/// Fills `panel` with the plot, and under it a hint and the controls.
void lay_out_plot_panel(QWidget* panel, Plot* plot, QWidget* hint, std::initializer_list<QWidget*> controls);

}  // namespace ringscope::ui
