#pragma once

#include <QColor>
#include <QIcon>

#include <cstddef>
#include <functional>

class QObject;
class QPainter;

namespace ringscope::ui {

struct Theme {
    bool dark = true;
    QColor window;
    QColor base;  ///< Behind fields, lists and plots.
    QColor text;
    QColor muted;  ///< Text of second rank, and axes.
    QColor line;   ///< Borders and grids.
    QColor accent;
    QColor warning;
    QColor error;  ///< Also "recording".

    /// Colours that tell curves apart, on `base` and on an image. They repeat.
    QColor series(std::size_t index) const;
};

/// The colours in force. Widgets that ask while they paint follow a change by themselves.
const Theme& theme();
void apply_theme(bool dark);
/// Calls `restyle` now, and after each change of theme for as long as `owner` lives.
void follow_theme(QObject* owner, std::function<void()> restyle);

/// A sharp icon at any scale. `draw` gets a 24 x 24 square, antialiased, with a pen in the text's colour.
QIcon painted_icon(std::function<void(QPainter&)> draw);

}  // namespace ringscope::ui
