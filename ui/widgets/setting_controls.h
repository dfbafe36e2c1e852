#pragma once

#include <QString>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ui/live_model.h"

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLineEdit;
class QSpinBox;

namespace ringscope::ui {

// Controls that edit one setting, and that keep showing the value in force.

template <typename Value>
using Setter = std::function<void(Settings&, Value)>;

/// Calls `show` now, when the settings change and with each refresh, for as long as `owner` lives.
void keep_showing(LiveModel& model, QObject* owner, const std::function<void()>& show);

/// Takes the same text as the command-line option `name`; empty is the default, which `placeholder` names.
/// Semicolons separate the values of several channels.
QLineEdit* option_field(LiveModel& model, const std::string& name, const QString& placeholder);
QLineEdit* number_field(LiveModel& model, std::function<std::optional<double>()> get, Setter<double> set);
QSpinBox* count_field(LiveModel& model, int least, int most, std::function<int()> get, Setter<int> set);
QCheckBox* switch_field(LiveModel& model, const QString& text, std::function<bool()> get, Setter<bool> set);

struct ListEntry {
    QString title;
    std::function<void()> choose;
    bool current = false;
    QString tooltip;
    bool enabled = true;
};

/// A list whose entries may change. Choosing one only calls it: `current` decides what is shown.
QComboBox* list_field(LiveModel& model, std::function<std::vector<ListEntry>()> entries);

/// Hides or shows a field with its label. Cheap when nothing changes.
void show_row(QFormLayout* form, QWidget* field, bool shown);

/// "dark.tif" for "/data/dark.tif".
QString file_title(const std::string& path);

}  // namespace ringscope::ui
