#include "core/sources/cameras/connection.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"

namespace ringscope {
namespace {

template <typename Describe>
std::string distinct_list(const std::vector<CameraMode>& modes, Describe describe) {
    std::vector<std::string> seen;
    std::string list;
    for (const CameraMode& mode : modes) {
        const std::string text(describe(mode.format));
        if (std::find(seen.begin(), seen.end(), text) != seen.end()) continue;
        list.append(seen.empty() ? "" : ", ").append(text);
        seen.push_back(text);
    }
    return list;
}

std::string mode_size_text(Size size) {
    return fmt::format("{}x{}", size.width, size.height);
}

}  // namespace

CameraRequest CameraRequest::from_settings(const SourceSettings& settings) {
    CameraRequest request{.size = settings.size, .format = settings.format};
    if (settings.fps.value_or(0) > 0) request.features[CameraFeature::fps] = *settings.fps;
    if (settings.exposure_ms) request.features[CameraFeature::exposure_ms] = *settings.exposure_ms;
    if (settings.gain) request.features[CameraFeature::gain] = *settings.gain;
    return request;
}

CameraRequest CameraRequest::to_restore(const CameraState& state) {
    CameraRequest request{state.mode.format.size, state.mode.format.pixel, state.mode.camera_format};
    for (const CameraControl& control : state.controls) {
        const auto automatic = automatic_switch_of(control.feature);
        if (control.writable && !(automatic && value_of(state, *automatic) != 0)) {
            request.features[control.feature] = control.value;
        }
    }
    return request;
}

std::optional<double> CameraRequest::feature(CameraFeature which) const {
    const auto found = features.find(which);
    return found == features.end() ? std::nullopt : std::optional(found->second);
}

std::string_view title_of(CameraFeature feature) {
    switch (feature) {
        case CameraFeature::fps: return "frame rate";
        case CameraFeature::exposure_ms: return "exposure";
        case CameraFeature::gain: return "gain";
        case CameraFeature::binning: return "binning";
        case CameraFeature::external_trigger: return "external trigger";
        case CameraFeature::auto_exposure: return "automatic exposure";
        case CameraFeature::auto_gain: return "automatic gain";
        case CameraFeature::auto_white_balance: return "automatic white balance";
    }
    return {};
}

std::optional<CameraFeature> automatic_switch_of(CameraFeature feature) {
    if (feature == CameraFeature::exposure_ms) return CameraFeature::auto_exposure;
    if (feature == CameraFeature::gain) return CameraFeature::auto_gain;
    return std::nullopt;
}

const CameraControl* find_control(const CameraState& state, CameraFeature feature) {
    for (const CameraControl& control : state.controls) {
        if (control.feature == feature) return &control;
    }
    return nullptr;
}

double value_of(const CameraState& state, CameraFeature feature) {
    const CameraControl* control = find_control(state, feature);
    return control != nullptr ? control->value : 0;
}

CameraMode choose_mode(const std::vector<CameraMode>& modes, const CameraMode& present,
                       const CameraRequest& request, std::string_view camera) {
    if (modes.empty()) throw Error(fmt::format("{} offers no pixel format that Ringscope reads.", camera));
    std::vector<CameraMode> fitting = modes;
    std::erase_if(fitting, [&](const CameraMode& mode) {
        return (request.format && mode.format.pixel != *request.format) ||
               (!request.camera_format.empty() && mode.camera_format != request.camera_format);
    });
    if (fitting.empty()) {
        throw Error(
            fmt::format("{} does not offer {}. Choose one of {}.", camera,
                        request.camera_format.empty() ? name_of(*request.format) : request.camera_format,
                        distinct_list(modes, [](const FrameFormat& f) { return name_of(f.pixel); })));
    }
    const std::string sizes =
        distinct_list(fitting, [](const FrameFormat& f) { return mode_size_text(f.size); });
    std::erase_if(fitting,
                  [&](const CameraMode& mode) { return request.size && mode.format.size != *request.size; });
    if (fitting.empty()) {
        throw Error(fmt::format("{} does not offer {}. Choose one of {}.", camera,
                                mode_size_text(*request.size), sizes));
    }
    const auto likeness = [&](const CameraMode& mode) {
        return std::pair(mode.format.size == present.format.size,
                         mode.camera_format == present.camera_format);
    };
    return *std::max_element(fitting.begin(), fitting.end(), [&](const CameraMode& a, const CameraMode& b) {
        return likeness(a) < likeness(b);
    });
}

}  // namespace ringscope
