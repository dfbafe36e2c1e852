#pragma once

namespace ringscope {

/// From now on Ctrl-C, SIGTERM and SIGHUP only set quit_requested(), however often they come, so that files
/// can be finished.
void catch_quit_signals();

bool quit_requested();

}  // namespace ringscope
