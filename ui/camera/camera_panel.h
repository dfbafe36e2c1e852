#pragma once

#include "ui/workspace.h"

namespace ringscope::ui {

/// The cameras by name, and the running camera's modes and controls with the values that it accepted.
void install_camera_panel(Workspace& workspace);

}  // namespace ringscope::ui
