#include "ui/shell/file_dialogs.h"

#include <QFileDialog>

#include "ui/widgets/form.h"

namespace ringscope::ui {
namespace {

std::optional<std::filesystem::path> chosen_in(QFileDialog& dialog) {
    if (dialog.exec() != QDialog::Accepted || dialog.selectedFiles().isEmpty()) return std::nullopt;
    return to_path(dialog.selectedFiles().constFirst());
}

/// "csv" for "Tables (*.csv *.txt)".
QString first_ending_in(const QString& filter) {
    return filter.section("*.", 1, 1).section(')', 0, 0).trimmed();
}

}  // namespace

std::optional<std::filesystem::path> run_open_dialog(QWidget* parent, const QString& title,
                                                     const QString& filter, const QString& folder) {
    QFileDialog dialog(parent, title, folder, filter.contains("(*)") ? filter : filter + ";;All files (*)");
    dialog.setFileMode(QFileDialog::ExistingFile);
    return chosen_in(dialog);
}

std::optional<std::filesystem::path> run_folder_dialog(QWidget* parent, const QString& title,
                                                       const QString& folder) {
    QFileDialog dialog(parent, title, folder);
    dialog.setFileMode(QFileDialog::Directory);
    return chosen_in(dialog);
}

std::optional<std::filesystem::path> run_save_dialog(QWidget* parent, const QString& title,
                                                     const QString& filter,
                                                     const std::filesystem::path& suggested) {
    QFileDialog dialog(parent, title, to_qt(suggested.parent_path().string()), filter);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(first_ending_in(filter));
    dialog.selectFile(to_qt(suggested.filename().string()));
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog,
                     [&dialog](const QString& chosen) { dialog.setDefaultSuffix(first_ending_in(chosen)); });
    return chosen_in(dialog);
}

}  // namespace ringscope::ui
