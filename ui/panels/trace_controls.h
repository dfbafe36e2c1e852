#pragma once

#include "ui/workspace.h"

namespace ringscope::ui {

/// The background, the repeats and the trace settings in the Process tab, and the exports of events.
void install_trace_controls(Workspace& workspace);

}  // namespace ringscope::ui
