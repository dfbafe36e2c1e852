#pragma once

#include "ui/rois/roi_editor.h"
#include "ui/workspace.h"

namespace ringscope::ui {

/// The entries of the ROI menu that also have a button.
struct RoiActions {
    std::vector<QAction*> tools;
    QAction* rename = nullptr;
    QAction* remove = nullptr;
    QAction* background = nullptr;
    QAction* load = nullptr;
    QAction* save = nullptr;
    QAction* export_traces = nullptr;
};

/// The list of ROIs, in its tab.
void install_roi_list(Workspace& workspace, RoiEditor& editor, const RoiActions& actions);

/// The dock with the traces, which appears with the first ROI.
void install_traces(Workspace& workspace, RoiEditor& editor, QAction* export_traces);

/// The line tool, and the dock with the values along the line.
void install_line_profile(Workspace& workspace, RoiEditor& editor);

/// A button that triggers `action`, and is enabled with it.
QWidget* button_for(QAction* action, const QString& text);

/// What the result's values are, for an axis.
QString value_axis_label(Operation operation);

}  // namespace ringscope::ui
