#pragma once

#include "ui/workspace.h"

namespace ringscope::ui {

/// Snapshots, and the exports that hold a row or a page for every frame.
void install_export_actions(Workspace& workspace);

}  // namespace ringscope::ui
