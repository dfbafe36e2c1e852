#pragma once

#include <QDeadlineTimer>
#include <QWidget>

#include <functional>

#include "ui/rois/plot_content.h"

class QCPAxisRect;
class QCPMarginGroup;
class QCustomPlot;
class QLabel;

namespace ringscope::ui {

/// Curves in the theme's colours. It keeps QCustomPlot, which is slow to compile, out of other files.
class Plot : public QWidget {
public:
    explicit Plot(int usual_height = 150);

    void show_content(PlotContent content);
    void show_marks(PlotMarks marks);
    const PlotContent& content() const { return content_; }
    const PlotMarks& marks() const { return marks_; }
    /// Where a value of the x axis lies in this widget.
    double position_of(double x) const;
    /// The same for a value of the main plot's y axis.
    double height_of(double y) const;

    // Each enables its gesture.
    std::function<void(PlotSpot)> clicked;
    /// With the left button. Without this, or with Shift or another button, a drag moves the x axis.
    std::function<void(Range)> dragged;
    /// The range of x that the user asks for, by zooming or panning. Nothing stands for all of it.
    std::function<void(std::optional<Range>)> moved;
    /// What to write beside the pointer.
    std::function<QString(PlotSpot)> described;

    QSize sizeHint() const override { return {600, usual_height_}; }

protected:
    // plot_gestures.cpp
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    struct Press {
        double position = 0;
        Range x_range;
        bool pans = false;
        bool has_moved = false;
    };

    void zoom(double factor, double around);
    void pan(double widths);
    void describe_pointer();

    // plot.cpp
    void arrange_strips(std::size_t count);
    void fill(QCPAxisRect* area, const PlotStrip& part, std::optional<Range> y_range);
    void replot_soon();
    void restyle();
    PlotSpot spot_at(QPointF position) const;

    int usual_height_;
    QCustomPlot* canvas_;
    QCPMarginGroup* margins_;
    QLabel* readout_;
    PlotContent content_;
    PlotMarks marks_;
    bool replot_due_ = false;
    QDeadlineTimer rest_;
    std::optional<QPointF> pointer_;
    std::optional<Press> press_;
    std::optional<Range> drag_;
};

/// Fills `panel` with the plot, and under it a hint and the controls.
void lay_out_plot_panel(QWidget* panel, Plot* plot, QWidget* hint, std::initializer_list<QWidget*> controls);

}  // namespace ringscope::ui
