#pragma once

#include <QColor>
#include <QImage>
#include <QObject>

#include "ui/view/remarks.h"

class QPainter;

namespace ringscope::ui {

class Viewport;

/// The colour bar, the scale bar, the dimming of an old image, and the banner where there is no image to
/// cover. It repaints only when one of them has changed.
class Annotations : public QObject {
public:
    Annotations(LiveModel& model, Viewport& viewport);

    void show_colour_bar(bool shown);
    void show_scale_bar(bool shown);

private:
    struct Bar {
        Range range;
        ColourMap colours{};
        QString quantity;
        bool operator==(const Bar&) const = default;
    };
    struct Content {
        std::vector<Bar> colour_bars;  ///< One, or one for each channel that a merge shows.
        std::optional<double> pixel_size_um;
        std::optional<Banner> banner;
        bool operator==(const Content&) const = default;
    };

    void refresh();
    void paint(QPainter& painter) const;
    std::vector<Bar> colour_bars() const;
    void paint_colour_bars(QPainter& painter) const;
    void paint_scale_bar(QPainter& painter) const;
    void paint_pane_titles(QPainter& painter) const;
    void paint_banner(QPainter& painter) const;

    LiveModel& model_;
    Viewport& viewport_;
    Content content_;
    bool colour_bar_ = true;
    bool scale_bar_ = true;
    SteadyBanner banner_;
};

/// The 256 colours in a row.
QImage colour_strip(const ColourMap& colours);

// What lies on the image looks the same in both themes.
constexpr QColor overlay_text(0xec, 0xee, 0xf2);
constexpr QColor overlay_muted(0xa9, 0xb0, 0xbb);
constexpr QColor overlay_warning(0xff, 0xc4, 0x5c);
constexpr QColor overlay_error(0xff, 0x7a, 0x74);
/// The dark rounded ground for text on the image.
void paint_plate(QPainter& painter, const QRectF& area);

}  // namespace ringscope::ui
