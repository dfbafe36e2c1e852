#include "ui/shell/panel_table.h"

#include <array>

#include "ui/camera/camera_panel.h"
#include "ui/cells/cell_tool.h"
#include "ui/cells/projection_view.h"
#include "ui/panels/channel_layout_panel.h"
#include "ui/panels/motion_panel.h"
#include "ui/panels/panels.h"
#include "ui/panels/picture_panel.h"
#include "ui/panels/trace_controls.h"
#include "ui/recording/loop_panel.h"
#include "ui/recording/recording_panel.h"
#include "ui/recording/replay_actions.h"
#include "ui/rois/roi_tools.h"
#include "ui/shell/export_actions.h"
#include "ui/shell/open_files.h"
#include "ui/view/crop_tool.h"

namespace ringscope::ui {

void install_panels(Workspace& workspace) {
    // Within a tab, a menu or a group of the toolbar, things appear in this order.
    constexpr std::array installers{
        install_open_actions,
        install_replay_actions,
        install_export_actions,
        install_source_panel,
        install_channel_layout_panel,
        install_camera_panel,
        install_source_details,
        install_preset_panel,
        install_combine_panel,
        install_motion_panel,
        install_process_panel,
        install_projection_view,
        install_crop_tool,
        install_cell_tool,
        install_roi_tools,
        install_trace_controls,
        install_recording_panel,
        install_loop_panel,
        install_display_panel,
        install_picture_panel,
        install_transfer_panel,
    };
    for (const auto install : installers) install(workspace);
}

}  // namespace ringscope::ui
