#pragma once

#include <algorithm>

#include "core/sources/camera_controls.h"

namespace ringscope {

/// Whether automatic exposure, gain or white balance is on.
inline bool adjusts_itself(const CameraState& camera) {
    return std::ranges::any_of(camera.controls, [](const CameraControl& control) {
        return control.feature >= CameraFeature::auto_exposure && control.value != 0;
    });
}

}  // namespace ringscope
