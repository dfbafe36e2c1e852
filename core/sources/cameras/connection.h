#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/settings/settings.h"
#include "core/sources/camera_controls.h"
#include "core/sources/source.h"

namespace ringscope {

/// How a camera is to be set up. What is empty stays as the camera has it.
struct CameraRequest {
    std::optional<Size> size;
    std::optional<PixelFormat> format;
    std::string camera_format;
    std::map<CameraFeature, double> features;

    static CameraRequest from_settings(const SourceSettings& settings);
    /// Brings a camera that lost power back to `state`.
    static CameraRequest to_restore(const CameraState& state);
    std::optional<double> feature(CameraFeature which) const;
};

/// One connection to a camera or a stream, which open_live_source watches and replaces when it is lost.
///
/// `read` returns within read_patience, with `unplugged` once the connection is lost. It gives stamps their
/// `time` on the connection's own clock and leaves `number` and the losses alone. It runs on the source's
/// thread, as does `release_slots`. The constructor, the destructor, `query` and `set` run on a second
/// thread, at the same time as `read`, and may hang.
class Connection : public Source {
public:
    /// Nothing is read after this.
    virtual void release_slots() {}
    /// Nothing if it is not a camera. Throws Error if the camera has gone.
    virtual std::optional<CameraState> query() { return std::nullopt; }
    /// Such a feature is taken from the request when the connection is made. The others go to `set`.
    virtual bool is_fixed_while_running(CameraFeature /*feature*/) const { return false; }
    virtual void set(CameraFeature /*feature*/, double /*value*/) {}
};

/// Connects, and after the first time to the same camera only. Throws Error.
using Connector = std::function<std::unique_ptr<Connection>(const CameraRequest&)>;

/// In messages: "exposure", "frame rate".
std::string_view title_of(CameraFeature feature);
/// The switch with which the camera chooses `feature` by itself.
std::optional<CameraFeature> automatic_switch_of(CameraFeature feature);
const CameraControl* find_control(const CameraState& state, CameraFeature feature);
/// 0 if the camera has no such feature.
double value_of(const CameraState& state, CameraFeature feature);

/// The first of `modes` that fits the request and is most like `present`. Throws Error, listing what there
/// is.
CameraMode choose_mode(const std::vector<CameraMode>& modes, const CameraMode& present,
                       const CameraRequest& request, std::string_view camera);

}  // namespace ringscope
