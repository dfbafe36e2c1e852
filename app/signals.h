#pragma once

namespace ringscope {

/// From now on Ctrl-C, SIGTERM and SIGHUP only set quit_requested(), so that files can be finished. A second
/// Ctrl-C ends the program at once.
void catch_quit_signals();

bool quit_requested();

}  // namespace ringscope
