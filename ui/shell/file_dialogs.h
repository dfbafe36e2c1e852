#pragma once

#include <QString>

#include <filesystem>
#include <optional>

class QWidget;

namespace ringscope::ui {

// Modal dialogs, behind which the image keeps running. Filters are Qt's; their endings match in any case.

std::optional<std::filesystem::path> run_open_dialog(QWidget* parent, const QString& title,
                                                     const QString& filter, const QString& folder);
std::optional<std::filesystem::path> run_folder_dialog(QWidget* parent, const QString& title,
                                                       const QString& folder);
/// A name typed without an ending gets that of the chosen filter. It asks before an existing file is chosen.
std::optional<std::filesystem::path> run_save_dialog(QWidget* parent, const QString& title,
                                                     const QString& filter,
                                                     const std::filesystem::path& suggested);

}  // namespace ringscope::ui
