#pragma once

#include "ui/workspace.h"

namespace ringscope::ui {

/// Adds the tool that crops to a dragged rectangle, and "Whole frame", to the Process menu.
void install_crop_tool(Workspace& workspace);

}  // namespace ringscope::ui
