#pragma once

#include "ui/workspace.h"

class QComboBox;

namespace ringscope::ui {

/// The list of colour maps for a channel of a merge, or with 0 for a single result.
QComboBox* lut_field(Workspace& workspace, int channel);

}  // namespace ringscope::ui
