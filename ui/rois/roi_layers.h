#pragma once

#include <QPainterPath>

#include <memory>

#include "ui/rois/roi_editor.h"
#include "ui/workspace.h"

namespace ringscope::ui {

/// The outline in the view. A rectangle or an oval is drawn around the whole pixels that it measures.
QPainterPath outline_in_view(const Roi& roi, const ViewMapping& view);

/// Shows the ROIs, and selects, moves and resizes them. `drawing` says whether a drawing tool is in hand;
/// then only the selected ROI takes the mouse, so that a new one may start inside any other.
std::shared_ptr<ImageLayer> make_roi_layer(Workspace& workspace, RoiEditor& editor,
                                           std::function<bool()> drawing);

/// Draws new ROIs of one shape while `tool` is checked.
std::shared_ptr<ImageLayer> make_drawing_layer(Workspace& workspace, RoiEditor& editor, RoiShape shape,
                                               QAction* tool);

/// Adds an ROI in the middle of the image, for the keyboard.
void add_roi_in_middle(RoiEditor& editor, RoiShape shape);

}  // namespace ringscope::ui
