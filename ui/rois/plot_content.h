#pragma once

#include <QColor>
#include <QImage>
#include <QList>
#include <QString>

#include <algorithm>
#include <optional>
#include <vector>

#include "core/frame/geometry.h"

namespace ringscope::ui {

struct Curve {
    QColor colour;
    QList<double> x;  ///< Ascending.
    QList<double> y;  ///< NaN leaves a gap.
    QString name;     ///< In a strip's legend.
    bool stands_out = false;
    bool operator==(const Curve&) const = default;
};

/// A name in place of the y axis's numbers. Row i lies at y = -i.
struct PlotRow {
    QString name;
    QColor colour;
    bool selected = false;
    bool operator==(const PlotRow&) const = default;
};

/// A scale bar for y.
struct PlotBar {
    double length = 0;
    QString label;
    bool operator==(const PlotBar&) const = default;
};

/// A picture that fills the plot, with its colour bar.
struct PlotPicture {
    QImage image;
    QImage colours;  ///< In a row, from the lowest value to the highest.
    Range range;
    bool operator==(const PlotPicture&) const = default;
};

/// A small plot below the main one, on the same x axis.
struct PlotStrip {
    QString y_label;
    std::vector<Curve> curves;
    std::vector<Curve> dots;
    bool operator==(const PlotStrip&) const = default;
};

constexpr int plot_strip_height(int plot_height) {
    return std::clamp(plot_height / 6, 18, 80);
}

struct PlotContent {
    QString x_label;
    QString y_label;
    Range x_range{0, 1};
    bool whole_x = false;          ///< Ticks only at whole numbers.
    std::vector<Curve> curves;     ///< The last lies on top.
    std::vector<Curve> dots;       ///< Their points are not joined.
    std::optional<Range> y_range;  ///< Without one, the y axis fits what shows of the curves.
    std::vector<PlotRow> rows;
    std::optional<PlotBar> bar;
    std::optional<PlotPicture> picture;
    std::vector<PlotStrip> strips;
    bool operator==(const PlotContent&) const = default;
};

struct PlotMark {
    double x = 0;
    QString label;
    bool operator==(const PlotMark&) const = default;
};

/// What is drawn over the curves.
struct PlotMarks {
    std::vector<PlotMark> events;  ///< The markers.
    std::optional<double> now;
    std::optional<Range> baseline;
    bool operator==(const PlotMarks&) const = default;
};

/// A place in a plot, in the values of its axes.
struct PlotSpot {
    double x = 0;
    double y = 0;
    std::optional<std::size_t> strip;  ///< Empty in the main plot.
};

}  // namespace ringscope::ui
