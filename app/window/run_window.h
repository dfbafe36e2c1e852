#pragma once

#include "app/options.h"

namespace ringscope {

/// Shows the window until the user quits, and returns the exit status. Throws Error if there is no display.
int run_window(const Options& options, int& argc, char** argv);

}  // namespace ringscope
