#pragma once

#include "ui/workspace.h"

namespace ringscope::ui {

/// Where the source's channels come from, and the swap. It adds to the Source tab and the toolbar.
void install_channel_layout_panel(Workspace& workspace);

}  // namespace ringscope::ui
