#pragma once

#include "ui/workspace.h"

namespace ringscope::ui {

/// How figures, snapshots and movies look, in the Display tab.
void install_picture_panel(Workspace& workspace);

}  // namespace ringscope::ui
