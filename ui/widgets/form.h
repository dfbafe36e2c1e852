#pragma once

#include <QString>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

class QAction;
class QComboBox;
class QFormLayout;
class QKeySequence;
class QLabel;
class QMenu;
class QPushButton;
class QWidget;

namespace ringscope::ui {

// The pieces that give every panel the same look. Every control needs a tooltip, in a biologist's words.

inline QString to_qt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}
inline std::filesystem::path to_path(const QString& text) {
    return text.toStdString();
}

/// Six significant digits at most, with a decimal point in every locale.
QString number_text(double value, int digits = 6);
/// A tooltip that wraps, and that shows `text` as it is even if it looks like markup.
QString plain_tooltip(const QString& text);

/// Appends a heading and an empty form to `panel`, which gets a QVBoxLayout if it has none.
QFormLayout* add_section(QWidget* panel, const QString& heading);
/// The label and the field share the tooltip. With no label the field spans the row.
void add_row(QFormLayout* form, const QString& label, QWidget* field, const QString& tooltip);
/// Widgets next to one another, as one field.
QWidget* side_by_side(std::initializer_list<QWidget*> widgets);

enum class Tone : std::uint8_t { normal, muted, warning, error };
/// Plain text that wraps.
QLabel* make_note(const QString& text = {}, Tone tone = Tone::muted);
/// A combo box that long entries do not widen.
QComboBox* make_combo();
QPushButton* make_button(const QString& text, const QString& tooltip, std::function<void()> clicked);
QAction* add_action(QMenu* menu, const QString& text, const QKeySequence& shortcut, const QString& tooltip,
                    std::function<void()> triggered);

}  // namespace ringscope::ui
