#pragma once

#include <QColor>
#include <QRectF>

#include <optional>
#include <vector>

#include "core/pipeline/result.h"

class QWidget;

namespace ringscope::ui {

/// Where one plane of the picture goes, in the widget's coordinates.
struct Placement {
    bool raw = false;
    QRectF target;
    QRectF clip;
};

/// What a surface asks while it paints.
class PictureSupply {
public:
    virtual ~PictureSupply() = default;
    /// A picture newer than the last. Asked at the last moment, so that the newest one is shown.
    virtual std::optional<Picture> take_picture() = 0;
    virtual std::vector<Placement> placements() const = 0;
    /// What was painted has gone to the screen.
    virtual void swapped() = 0;
};

/// The same in both themes: a bright surround would hide dim signal.
constexpr QColor surround_colour(0x10, 0x11, 0x14);

/// Whether this display gives a GL context that is good enough.
bool opengl_works();
/// It works, and is not emulated on the CPU, which is slower than QPainter and starves the processing.
/// RINGSCOPE_VIEW=gl accepts emulation, and RINGSCOPE_VIEW=painter makes it false.
bool opengl_is_preferred();

// Widgets that draw the newest picture whenever they are updated, and nothing else.

/// Drops each picture as soon as it is in a texture.
QWidget* make_gl_surface(PictureSupply& supply, QWidget* parent);
/// Holds the picture on screen. It cannot draw a Picture::gl_buffer.
QWidget* make_painter_surface(PictureSupply& supply, QWidget* parent);

}  // namespace ringscope::ui
