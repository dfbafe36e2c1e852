#pragma once

#include "ui/workspace.h"

namespace ringscope::ui {

/// The histogram with the contrast controls, which stays in view above the tabs.
QWidget* make_contrast_panel(Workspace& workspace);
/// The slider and buttons for files, below the image. It also fills the Play menu.
QWidget* make_play_bar(Workspace& workspace);

void install_source_panel(Workspace& workspace);
void install_source_details(Workspace& workspace);
void install_preset_panel(Workspace& workspace);
void install_combine_panel(Workspace& workspace);
void install_process_panel(Workspace& workspace);
void install_display_panel(Workspace& workspace);
void install_transfer_panel(Workspace& workspace);

}  // namespace ringscope::ui
