#pragma once

#include "ui/main_window.h"

class QSplitter;

namespace ringscope::ui {

/// Shows the model's second camera in `views`, in a window made with `options`, and adds the menu that opens
/// and closes one. A recording brings its second camera along, which then plays in step.
void install_second_camera(Workspace& workspace, QSplitter& views, const WindowOptions& options);

}  // namespace ringscope::ui
