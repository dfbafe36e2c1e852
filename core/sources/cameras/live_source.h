#pragma once

#include <memory>
#include <stop_token>

#include "core/sources/cameras/connection.h"

namespace ringscope {

/// A source that outlives its connections. It reports a lost or silent connection within two seconds,
/// connects again with the camera's last settings, and counts and flags the gap. A connection that hangs
/// holds up neither `read` nor the destructor. Throws what the first connection throws, or Error on `stop`.
std::unique_ptr<Source> open_live_source(Connector connect, const CameraRequest& request,
                                         const std::stop_token& stop);

}  // namespace ringscope
