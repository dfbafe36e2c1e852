#pragma once

#include "ui/workspace.h"

class QStatusBar;

namespace ringscope::ui {

class Viewport;

/// Zoom, what lies on the image, and the theme.
void install_view_actions(Workspace& workspace, Viewport& viewport);
/// The value under the cursor, the source, the zoom, and the window's title.
void install_status_line(Workspace& workspace, Viewport& viewport, QStatusBar& bar);

constexpr const char* dark_theme_key = "view/dark";

}  // namespace ringscope::ui
