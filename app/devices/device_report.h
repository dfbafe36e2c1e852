#pragma once

#include <string>

namespace ringscope {

/// What `ringscope devices` prints, under the program's and the system's versions, so that it serves as a bug
/// report. With `self_check` it runs every kernel and strategy against known answers, which takes a while.
/// It waits for drivers and cameras, so it is not for the GUI thread. Failures are part of the text.
std::string device_report(bool self_check);

/// `ringscope devices`. Throws Error, after printing the report, if the self-check did not pass.
void run_devices(bool json, bool self_check);

}  // namespace ringscope
