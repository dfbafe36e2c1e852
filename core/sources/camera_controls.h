#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/frame/format.h"

namespace ringscope {

struct CameraListing {
    std::string location;  ///< What open_source takes: "camera:0", "genicam:ID".
    std::string name;
    std::string problem;  ///< Why it cannot be opened, and what to do; empty if it can.
    bool operator==(const CameraListing&) const = default;
};

struct CameraMode {
    FrameFormat format;
    std::string camera_format;  ///< The camera's own name for it: "YUYV", "Mono12Packed".
    bool operator==(const CameraMode&) const = default;
};

enum class CameraFeature : std::uint8_t {
    fps,
    exposure_ms,
    gain,
    binning,
    external_trigger,  ///< This one and those after it are switches: 0 or 1.
    auto_exposure,
    auto_gain,
    auto_white_balance,
};

/// A feature that the camera has, with the value that it accepted.
struct CameraControl {
    CameraFeature feature = CameraFeature::fps;
    double value = 0;
    Range limits;
    bool writable = true;
    bool operator==(const CameraControl&) const = default;
};

struct CameraState {
    std::vector<CameraMode> modes;
    CameraMode mode;
    std::vector<CameraControl> controls;
    bool operator==(const CameraState&) const = default;
};

/// The source's thread only. The setters throw Error if the camera refuses.
class CameraControls {
public:
    virtual ~CameraControls() = default;
    /// Asks the camera.
    virtual CameraState query_state() = 0;
    virtual void set(CameraFeature feature, double value) = 0;
    /// The next read gives FormatChanged.
    virtual void set_mode(const CameraMode& mode) = 0;
};

}  // namespace ringscope
