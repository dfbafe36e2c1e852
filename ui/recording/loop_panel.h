#pragma once

namespace ringscope::ui {

class Workspace;

/// The trigger, its output with the Arm switch, and the serial line for markers, in the Record tab.
void install_loop_panel(Workspace& workspace);

}  // namespace ringscope::ui
