#include "core/sources/cameras/genicam_device.h"

#include <arv.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>

#include "core/base/error.h"

namespace ringscope {
namespace {

constexpr guint64 gige_privilege_register = 0xa00;
constexpr guint32 gige_control_bits = 3;

/// Where Aravis puts a failure.
struct AravisFailure {
    GError* error = nullptr;
    ~AravisFailure() { g_clear_error(&error); }
    void raise(std::string_view camera) const {
        if (error != nullptr) throw Error(fmt::format("The camera {} failed: {}.", camera, error->message));
    }
};

std::string aravis_text(const char* text) {
    return text != nullptr ? text : "";
}

std::vector<std::string> take_aravis_names(const char** names, guint count) {
    std::vector<std::string> copies(names, names + count);
    g_free(static_cast<void*>(names));
    return copies;
}

ArvAuto aravis_auto(double value) {
    return value != 0 ? ARV_AUTO_CONTINUOUS : ARV_AUTO_OFF;
}

std::optional<RawEncoding> genicam_grey_encoding(std::string_view depth) {
    if (depth == "8") return RawEncoding{RawLayout::plain, {PixelType::mono8, 8}};
    for (const int bits : {10, 12, 14, 16}) {
        const std::string number = std::to_string(bits);
        const PixelFormat pixel{PixelType::mono16, bits};
        if (depth == number) return RawEncoding{RawLayout::plain, pixel};
        if (bits <= 12 && depth == number + "p") return RawEncoding{RawLayout::bit_stream, pixel};
        if (bits <= 12 && depth == number + "Packed") return RawEncoding{RawLayout::gige_pairs, pixel};
    }
    return std::nullopt;
}

}  // namespace

void GObjectRelease::operator()(void* object) const {
    g_object_unref(object);
}

std::optional<RawEncoding> genicam_encoding(std::string_view name) {
    constexpr auto colours = std::to_array<Choice<RawLayout>>({
        {RawLayout::plain, "RGB8"},
        {RawLayout::plain, "RGB8Packed"},
        {RawLayout::bgr, "BGR8"},
        {RawLayout::bgr, "BGR8Packed"},
        {RawLayout::yuyv, "YUV422_8"},
        {RawLayout::yuyv, "YUV422_YUYV_Packed"},
        {RawLayout::uyvy, "YUV422_8_UYVY"},
        {RawLayout::uyvy, "YUV422Packed"},
        {RawLayout::bayer_rggb, "BayerRG8"},
        {RawLayout::bayer_grbg, "BayerGR8"},
        {RawLayout::bayer_gbrg, "BayerGB8"},
        {RawLayout::bayer_bggr, "BayerBG8"},
    });
    for (const auto& colour : colours) {
        if (colour.name == name) return RawEncoding{colour.value, PixelFormat::full(PixelType::rgb8)};
    }
    if (name.starts_with("Mono")) return genicam_grey_encoding(name.substr(4));
    constexpr std::size_t depth_start = std::string_view("BayerRG").size();
    if (!name.starts_with("Bayer") || name.size() < depth_start) return std::nullopt;
    auto encoding = genicam_grey_encoding(name.substr(depth_start));
    if (encoding) encoding->stays_mosaic = true;
    return encoding;
}

template <typename Function, typename... Arguments>
auto GenicamDevice::call(Function function, Arguments... arguments) {
    AravisFailure failure;
    if constexpr (std::is_void_v<decltype(function(camera_.get(), arguments..., &failure.error))>) {
        function(camera_.get(), arguments..., &failure.error);
        failure.raise(name_);
    } else {
        const auto result = function(camera_.get(), arguments..., &failure.error);
        failure.raise(name_);
        return result;
    }
}

GenicamDevice::GenicamDevice(const std::string& id) : name_(id) {
    AravisFailure failure;
    camera_.reset(arv_camera_new(id.c_str(), &failure.error));
    if (!camera_ && (failure.error == nullptr ||
                     g_error_matches(failure.error, ARV_DEVICE_ERROR, ARV_DEVICE_ERROR_NOT_FOUND) != 0)) {
        throw Error(fmt::format(
            "The camera {} was not found. Check its power, its cable and its network address.", id));
    }
    failure.raise(name_);
    ArvDevice* device = arv_camera_get_device(camera_.get());
    if (ARV_IS_GV_DEVICE(device) != 0 && arv_gv_device_is_controller(ARV_GV_DEVICE(device)) == 0) {
        throw Error(fmt::format("The camera {} is busy. Close the other program that uses it.", id));
    }
    name_ = aravis_text(call(arv_camera_get_vendor_name)) + " ";
    name_ += aravis_text(call(arv_camera_get_model_name));
    serial_ = aravis_text(arv_camera_get_device_serial_number(camera_.get(), nullptr));
}

GenicamDevice::~GenicamDevice() {
    if (acquiring_) arv_camera_stop_acquisition(camera_.get(), nullptr);
}

void GenicamDevice::check_connection() {
    const bool is_gige = arv_camera_is_gv_device(camera_.get()) != 0;
    guint32 value = 0;
    const bool answered =
        arv_device_read_register(arv_camera_get_device(camera_.get()), is_gige ? gige_privilege_register : 0,
                                 &value, nullptr) != 0;
    // A camera that has restarted answers, but no longer takes orders from us.
    if (answered && (!is_gige || (value & gige_control_bits) != 0)) return;
    acquiring_ = false;
    throw Error(fmt::format("The camera {} does not answer.", name_));
}

std::vector<CameraMode> GenicamDevice::modes_of_size(Size size) {
    guint count = 0;
    const char** names = call(arv_camera_dup_available_pixel_formats_as_strings, &count);
    std::vector<CameraMode> modes;
    for (const std::string& name : take_aravis_names(names, count)) {
        if (const auto encoding = genicam_encoding(name)) modes.push_back({{size, encoding->pixel}, name});
    }
    return modes;
}

Size GenicamDevice::nearest_size(Size wanted) {
    const auto nearest = [&](int length, const char* feature) {
        gint64 least = 0;
        gint64 most = 0;
        call(arv_camera_get_integer_bounds, feature, &least, &most);
        const gint64 step = std::max<gint64>(1, call(arv_camera_get_integer_increment, feature));
        return static_cast<int>(least +
                                std::max<gint64>(0, std::min<gint64>(length, most) - least) / step * step);
    };
    return {nearest(wanted.width, "Width"), nearest(wanted.height, "Height")};
}

void GenicamDevice::set_region(std::optional<Size> size, const Rect& last_region) {
    Rect present;
    call(arv_camera_get_region, &present.x, &present.y, &present.width, &present.height);
    const bool movable = call(arv_camera_is_region_offset_available) != 0;
    // The largest size depends on the offset.
    if (movable) call(arv_camera_set_region, 0, 0, -1, -1);
    const Size full = nearest_size({INT_MAX, INT_MAX});
    const Size wanted = nearest_size(size.value_or(present.size()));
    std::vector<Size> sizes{full, nearest_size({full.width / 2, full.height / 2}),
                            nearest_size({full.width / 4, full.height / 4}), wanted};

    Rect region = wanted == last_region.size() ? last_region : present;
    if (wanted != region.size()) {
        region = {0, 0, wanted.width, wanted.height};
        const auto centred = [](int spare, int step) { return spare / 2 - spare / 2 % std::max(2, step); };
        if (movable) {
            region.x = centred(full.width - wanted.width, call(arv_camera_get_x_offset_increment));
            region.y = centred(full.height - wanted.height, call(arv_camera_get_y_offset_increment));
        }
    }
    call(arv_camera_set_region, region.x, region.y, region.width, region.height);
    call(arv_camera_get_region, &region_.x, &region_.y, &region_.width, &region_.height);

    sizes.back() = region_.size();
    for (auto offered = sizes.begin(); offered != sizes.end(); ++offered) {
        if (std::find(sizes.begin(), offered, *offered) != offered) continue;
        const std::vector<CameraMode> modes = modes_of_size(*offered);
        modes_.insert(modes_.end(), modes.begin(), modes.end());
    }
}

void GenicamDevice::set_trigger(bool external) {
    if (!external) return call(arv_camera_clear_triggers);
    // The input that the camera was set up for, or else its first.
    guint count = 0;
    const char** names = call(arv_camera_dup_available_trigger_sources, &count);
    std::vector<std::string> inputs = take_aravis_names(names, count);
    inputs.insert(inputs.begin(), aravis_text(call(arv_camera_get_trigger_source)));
    const auto line =
        std::find_if(inputs.begin(), inputs.end(), [](const auto& name) { return name.starts_with("Line"); });
    if (line == inputs.end()) throw Error(fmt::format("The camera {} has no input for a trigger.", name_));
    call(arv_camera_set_trigger, line->c_str());
}

void GenicamDevice::configure(const CameraRequest& request, const Rect& last_region) {
    const CameraMode present{{}, aravis_text(call(arv_camera_get_pixel_format_as_string))};
    mode_ = choose_mode(modes_of_size({}), present,
                        {.format = request.format, .camera_format = request.camera_format}, name_);
    if (mode_.camera_format != present.camera_format)
        call(arv_camera_set_pixel_format_from_string, mode_.camera_format.c_str());
    const auto change_of = [&](CameraFeature feature) {
        const auto wanted = request.feature(feature);
        const auto control = wanted ? read_control(feature) : std::nullopt;
        return control && control->value != *wanted ? wanted : std::nullopt;
    };
    if (const auto binning = change_of(CameraFeature::binning)) {
        call(arv_camera_set_binning, static_cast<int>(*binning), static_cast<int>(*binning));
    }
    set_region(request.size, last_region);
    mode_.format.size = checked_frame_size(region_.width, region_.height);
    if (const auto trigger = change_of(CameraFeature::external_trigger)) set_trigger(*trigger != 0);
}

std::size_t GenicamDevice::payload_bytes() {
    return call(arv_camera_get_payload);
}

GObjectPointer<_ArvStream> GenicamDevice::start() {
    GObjectPointer<ArvStream> stream(call(arv_camera_create_stream, nullptr, nullptr));
    if (!stream) throw Error(fmt::format("The camera {} offers no stream of images.", name_));
    if (ARV_IS_GV_STREAM(stream.get()) != 0) {
        g_object_set(stream.get(), "socket-buffer", ARV_GV_STREAM_SOCKET_BUFFER_AUTO, nullptr);
    }
    call(arv_camera_set_acquisition_mode, ARV_ACQUISITION_MODE_CONTINUOUS);
    call(arv_camera_start_acquisition);
    acquiring_ = true;
    return stream;
}

std::optional<CameraControl> GenicamDevice::read_control(CameraFeature feature) {
    const auto number = [&](auto is_available, auto get, auto get_bounds,
                            double per_unit) -> std::optional<CameraControl> {
        if (call(is_available) == 0) return std::nullopt;
        Range limits;
        call(get_bounds, &limits.lo, &limits.hi);
        const double value = call(get);
        return CameraControl{
            feature, value / per_unit, {limits.lo / per_unit, std::max(limits.lo, limits.hi) / per_unit}};
    };
    const auto on_off = [&](const char* name) -> std::optional<CameraControl> {
        if (call(arv_camera_is_feature_available, name) == 0) return std::nullopt;
        return CameraControl{
            feature, aravis_text(call(arv_camera_get_string, name)) == "Off" ? 0.0 : 1.0, {0, 1}};
    };
    switch (feature) {
        case CameraFeature::fps:
            return number(arv_camera_is_frame_rate_available, arv_camera_get_frame_rate,
                          arv_camera_get_frame_rate_bounds, 1);
        case CameraFeature::exposure_ms:
            return number(arv_camera_is_exposure_time_available, arv_camera_get_exposure_time,
                          arv_camera_get_exposure_time_bounds, 1000);
        case CameraFeature::gain:
            return number(arv_camera_is_gain_available, arv_camera_get_gain, arv_camera_get_gain_bounds, 1);
        case CameraFeature::binning: {
            if (call(arv_camera_is_binning_available) == 0) return std::nullopt;
            int least = 1;
            int most = 1;
            call(arv_camera_get_x_binning_bounds, &least, &most);
            const auto value = static_cast<double>(call(arv_camera_get_integer, "BinningHorizontal"));
            return CameraControl{feature, value, {1, static_cast<double>(std::max(1, most))}, most > 1};
        }
        case CameraFeature::external_trigger:
            // TriggerMode speaks of whichever trigger is selected.
            if (arv_camera_is_enumeration_entry_available(camera_.get(), "TriggerSelector", "FrameStart",
                                                          nullptr) != 0 &&
                aravis_text(call(arv_camera_get_string, "TriggerSelector")) != "FrameStart") {
                call(arv_camera_set_string, "TriggerSelector", "FrameStart");
            }
            return on_off("TriggerMode");
        case CameraFeature::auto_exposure: return on_off("ExposureAuto");
        case CameraFeature::auto_gain: return on_off("GainAuto");
        case CameraFeature::auto_white_balance: return on_off("BalanceWhiteAuto");
    }
    return std::nullopt;
}

CameraState GenicamDevice::query() {
    check_connection();
    CameraState state{modes_, mode_, {}};
    for (int i = 0; i <= static_cast<int>(CameraFeature::auto_white_balance); ++i) {
        try {
            if (const auto control = read_control(static_cast<CameraFeature>(i)))
                state.controls.push_back(*control);
        } catch (const Error&) {
            check_connection();  // Cameras list features that they then refuse to read.
        }
    }
    // Setting a rate would switch the trigger off.
    const bool triggered = value_of(state, CameraFeature::external_trigger) != 0;
    for (CameraControl& control : state.controls)
        control.writable &= !(triggered && control.feature == CameraFeature::fps);
    return state;
}

void GenicamDevice::set(CameraFeature feature, double value) {
    switch (feature) {
        case CameraFeature::fps: return call(arv_camera_set_frame_rate, value);
        case CameraFeature::exposure_ms: return call(arv_camera_set_exposure_time, value * 1000);
        case CameraFeature::gain: return call(arv_camera_set_gain, value);
        case CameraFeature::auto_exposure: return call(arv_camera_set_exposure_time_auto, aravis_auto(value));
        case CameraFeature::auto_gain: return call(arv_camera_set_gain_auto, aravis_auto(value));
        case CameraFeature::auto_white_balance:
            return call(arv_camera_set_string, "BalanceWhiteAuto", arv_auto_to_string(aravis_auto(value)));
        case CameraFeature::binning:
        case CameraFeature::external_trigger: return;  // See configure.
    }
}

}  // namespace ringscope
