#include "ui/shell/ui_state.h"

#include "core/base/folders.h"
#include "ui/widgets/form.h"

namespace ringscope::ui {
namespace {

constexpr int ui_state_version = 1;

}  // namespace

UiState::UiState() : file_(to_qt((config_folder() / "window.ini").string()), QSettings::IniFormat) {
    const int version = file_.value("format_version", ui_state_version).toInt();
    if (version > ui_state_version) {
        problem_ = QString(
                       "%1 is from a newer Ringscope (format %2), so it is left alone and the layout is not "
                       "remembered. Update Ringscope, or delete that file.")
                       .arg(file_.fileName(), QString::number(version));
    }
    set_value("format_version", ui_state_version);
}

QVariant UiState::value(const QString& key, const QVariant& otherwise) const {
    return problem_.isEmpty() ? file_.value(key, otherwise) : otherwise;
}

void UiState::set_value(const QString& key, const QVariant& value) {
    // Each change makes Qt write and sync the file, on this thread.
    if (problem_.isEmpty() && file_.value(key) != value) file_.setValue(key, value);
}

}  // namespace ringscope::ui
