#pragma once

#include <QWidget>

#include <optional>

#include "ui/live_model.h"
#include "ui/panels/histogram_axis.h"

namespace ringscope::ui {

/// The histogram of the frame on screen, zoomed to the data, with the display range as two handles.
class HistogramView : public QWidget {
public:
    /// In a merge it shows this channel.
    explicit HistogramView(LiveModel& model, int channel = 0);

    void set_logarithmic(bool logarithmic);
    /// Where this value lies across the widget; at the edge if it is out of view.
    double x_of(double value) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    void refresh();
    /// For the two ends of the axis, each with the count of the values beyond it.
    QStringList axis_labels() const;
    QRectF plot() const;
    void paint_bins(QPainter& painter, const Measurements& frame) const;
    void paint_limits(QPainter& painter, Range range) const;
    void paint_axis(QPainter& painter) const;

    LiveModel& model_;
    int channel_;
    bool logarithmic_ = false;
    std::optional<Measurements> frame_;
    HistogramAxis axis_;
    std::optional<bool> dragging_lower_;
};

/// The display range: the typed one if there is one, else that of the frame on screen.
std::optional<Range> display_range(const LiveModel& model, int channel = 0);

}  // namespace ringscope::ui
