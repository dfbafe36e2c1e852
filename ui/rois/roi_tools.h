#pragma once

#include <filesystem>

#include "ui/workspace.h"

namespace ringscope::ui {

/// Adds the drawing tools, the list of ROIs, the traces and the line profile.
void install_roi_tools(Workspace& workspace);

/// Reads a .roi or RoiSet.zip in the background, and adds the ROIs that are not there yet.
void load_roi_file(Workspace& workspace, const std::filesystem::path& path);

}  // namespace ringscope::ui
