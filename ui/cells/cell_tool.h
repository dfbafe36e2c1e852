#pragma once

#include "ui/workspace.h"

namespace ringscope::ui {

/// Adds "Find cells" with its preview and its controls. It needs the projection view and the ROI editor.
void install_cell_tool(Workspace& workspace);

}  // namespace ringscope::ui
