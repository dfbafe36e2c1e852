#pragma once

#include <vector>

#include "core/sources/camera_controls.h"

namespace ringscope {

/// The V4L2 cameras on this computer, those that the user may not open included. It can take a moment, since
/// it wakes each camera: not on the GUI's thread.
std::vector<CameraListing> list_cameras();

/// GigE Vision and USB3 Vision cameras. It broadcasts on every network and takes a second or two, so call it
/// only when the user asks, and not on the GUI's thread.
std::vector<CameraListing> search_genicam_cameras();

}  // namespace ringscope
