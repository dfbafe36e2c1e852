#pragma once

namespace ringscope::ui {

class Workspace;

/// The Record button and menu, the Record tab, and the badge on the image.
void install_recording_panel(Workspace& workspace);

}  // namespace ringscope::ui
