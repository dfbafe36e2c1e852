#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/settings/settings.h"
#include "core/sources/camera_controls.h"
#include "core/sources/source.h"

namespace ringscope {

struct RequestedProperty {
    std::string name;
    PropertyValue value;
};

/// How a camera is to be set up. The camera keeps its own setting for whatever is left empty.
struct CameraRequest {
    std::optional<Size> size;
    std::optional<PixelFormat> format;
    std::string camera_format;
    std::vector<RequestedProperty> properties;

    static CameraRequest from_settings(const SourceSettings& settings);
    /// The request that brings a camera back to `state` after it has lost power.
    static CameraRequest to_restore(const CameraState& state);
    /// Adds the property, or replaces its value.
    void set(std::string_view name, const PropertyValue& value);
    /// The value asked for, as as_number gives it. Empty if the request leaves the property alone.
    std::optional<double> number(std::string_view name) const;
};

/// One connection to a camera or a stream, which open_live_source watches and replaces when it is lost.
///
/// `read` returns within read_patience, with `unplugged` once the connection is lost. It gives stamps their
/// `time` on the connection's own clock and leaves `number` alone. In `lost_before` it may count the frames
/// that it dropped itself. It runs on the source's thread, as does `release_slots`. The constructor, the
/// destructor, `query` and `set` run on a second thread, at the same time as `read`, and may hang.
class Connection : public Source {
public:
    /// Gives back the slots that are queued in the driver. `read` is not called afterwards.
    virtual void release_slots() {}
    /// Asks the camera for its state. Empty for a stream. Throws Error if the camera has gone.
    virtual std::optional<CameraState> query() { return std::nullopt; }
    /// The rate at which a camera in `state` says that its frames come, or 0. It does not ask the camera.
    virtual double stated_rate(const CameraState& state) const {
        return state.number(camera_property::frame_rate);
    }
    /// Times a few frames, if a camera in `state` cannot be taken at its word. It runs on the second thread,
    /// before the first `read`.
    virtual std::optional<double> measure_rate(const CameraState& /*state*/) { return std::nullopt; }
    /// False if it cannot tell whether its camera waits for a trigger, and finds a dead camera by itself.
    virtual bool restarts_when_silent() const { return true; }
    /// Such a property is taken from the request when the connection is made. The others go to `set`.
    virtual bool is_fixed_while_running(std::string_view /*name*/) const { return false; }
    /// The property is one that `query` listed, and the value one that it allows. Throws Error.
    virtual void set(std::string_view /*name*/, const PropertyValue& /*value*/) {}
};

/// Makes a connection. Every call after the first must reach the same camera. Throws Error.
using Connector = std::function<std::unique_ptr<Connection>(const CameraRequest&)>;

/// The first of `modes` that fits the request and is most like `present`. Throws Error, listing what there
/// is.
CameraMode choose_mode(const std::vector<CameraMode>& modes, const CameraMode& present,
                       const CameraRequest& request, std::string_view camera);

}  // namespace ringscope
