#pragma once

#include "ui/workspace.h"

namespace ringscope::ui {

/// Opens a dialog that measures every route on the current frames. Closing it cancels.
void show_strategy_comparison(Workspace& workspace);

}  // namespace ringscope::ui
