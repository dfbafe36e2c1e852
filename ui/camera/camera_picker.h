#pragma once

#include "ui/live_model.h"

class QFormLayout;

namespace ringscope::ui {

/// The list of cameras, which follows plugging and unplugging, and the button that searches the network.
void add_camera_picker(LiveModel& model, QFormLayout* form);

}  // namespace ringscope::ui
