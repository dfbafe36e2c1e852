#pragma once

#include "ui/workspace.h"

namespace ringscope::ui {

/// The controls of motion correction in the Process tab, and its switch in the Process menu.
void install_motion_panel(Workspace& workspace);

}  // namespace ringscope::ui
