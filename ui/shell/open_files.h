#pragma once

#include <QStringList>

#include "ui/workspace.h"

namespace ringscope::ui {

/// Fills the top of the File menu, and keeps the list of recent sources.
void install_open_actions(Workspace& workspace);

void ask_and_open_file(Workspace& workspace);
void ask_and_open_folder(Workspace& workspace);
void ask_and_open_stream(Workspace& workspace);
/// By its ending a LUT, ROIs or a preset; anything else is a source.
void open_by_kind(Workspace& workspace, const QString& location);
void apply_preset_file(LiveModel& model, const std::filesystem::path& path);

/// Newest first.
QStringList recent_sources(const Workspace& workspace);
/// A short name for a source's location, with no password in it.
QString source_title(const QString& location);

}  // namespace ringscope::ui
