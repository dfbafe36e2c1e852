#pragma once

#include <string>

#include "ui/workspace.h"

namespace ringscope::ui {

/// `devices_report` is called off the GUI thread. Without it, the menu has no entry for the devices.
void install_help_actions(Workspace& workspace,
                          const std::function<std::string(bool self_check)>& devices_report);

}  // namespace ringscope::ui
