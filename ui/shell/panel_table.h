#pragma once

#include "ui/workspace.h"

namespace ringscope::ui {

/// Installs every panel and tool that needs no more than a Workspace.
void install_panels(Workspace& workspace);

}  // namespace ringscope::ui
