#pragma once

#include <memory>
#include <stop_token>

#include "core/settings/settings.h"
#include "core/sources/source.h"

namespace ringscope {

/// Opens "camera:N" or the path of a character device, such as /dev/video0 or a link in /dev/v4l/by-id.
/// Throws Error if the camera is absent, busy or forbidden, or does not offer the size or format asked for.
std::unique_ptr<Source> open_v4l2_camera(const SourceSettings& settings, const std::stop_token& stop = {});

}  // namespace ringscope
