#include "core/sources/back_ends.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>

#include "core/base/error.h"
#include "core/recording/open_recording.h"
#include "core/sources/bridge/micro_manager_camera.h"
#include "core/sources/bridge/push_source.h"
#include "core/sources/cameras/genicam_access.h"
#include "core/sources/cameras/genicam_camera.h"
#include "core/sources/cameras/v4l2_camera.h"
#include "core/sources/demo/demo_source.h"
#include "core/sources/files/file_names.h"
#include "core/sources/files/open_folder.h"
#include "core/sources/files/open_image.h"
#include "core/sources/files/open_tiff.h"
#include "core/sources/files/series.h"
#include "core/sources/formats/dataset_location.h"
#include "core/sources/formats/format_table.h"
#include "core/sources/video/stream.h"
#include "core/sources/video/video_file.h"
#include "core/sources/video/video_folder.h"

namespace ringscope {
namespace {

bool is_folder_location(const std::string& location) {
    std::error_code ignored;
    return std::filesystem::is_directory(location, ignored);
}

bool is_tiff_location(const std::string& location) {
    return has_tiff_signature(location) || image_kind_of(location) == ImageKind::tiff;
}

bool is_image_location(const std::string& location) {
    return image_kind_of(location) != ImageKind::none;
}

/// Only FFmpeg knows what it can decode, so it gets every file that is left.
bool is_any_location(const std::string& /*location*/) {
    return true;
}

std::unique_ptr<Source> open_folder_source(const SourceSettings& settings, const std::stop_token& stop) {
    return open_folder(settings.location, PlaneChoice::of(settings), stop);
}

std::unique_ptr<Source> open_tiff_source(const SourceSettings& settings, const std::stop_token& /*stop*/) {
    if (auto recording = open_recording(settings.location, settings)) return recording;
    return open_tiff(settings.location, PlaneChoice::of(settings));
}

std::unique_ptr<Source> open_image_source(const SourceSettings& settings, const std::stop_token& /*stop*/) {
    return open_image(settings.location);
}

/// Back ends that read a path come after all others, since a location that reaches one must be a path.
constexpr auto back_end_table = std::to_array<SourceBackEnd>({
    {"demo", "the demo", is_demo_location, open_demo, LocationKind::address, CameraOptions::mode},
    {"camera:N, a device", "a camera", is_v4l2_location, open_v4l2_camera, LocationKind::address,
     CameraOptions::all, list_v4l2_cameras},
    {"genicam:ID",
     "a camera",
     is_genicam_location,
     open_genicam_camera,
     LocationKind::address,
     CameraOptions::all,
     [] { return forbidden_usb3_cameras(); },
     {search_genicam_cameras, "GigE Vision or USB3 Vision", "genicam:"}},
    {"push:NAME", "a script", is_push_location, open_push_source, LocationKind::address, CameraOptions::mode},
    {"mm:FILE.cfg", "a camera", is_micro_manager_location, open_micro_manager_camera, LocationKind::address,
     CameraOptions::all},
    {"gst:PIPELINE, a URL", "a stream", is_stream_location, open_stream},
    {"a folder of videos", "a folder", is_video_folder, open_video_folder, LocationKind::path},
    {"a folder of images", "a folder", is_folder_location, open_folder_source, LocationKind::path},
    {"FILE.h5|.nwb[:/DATASET], FILE.npy, DICOM", "a file", is_listed_format, open_listed_format,
     LocationKind::path},
    {"a TIFF stack", "a file", is_tiff_location, open_tiff_source, LocationKind::path},
    {"an image", "a file", is_image_location, open_image_source, LocationKind::path},
    {"a video", "a file", is_any_location, open_video_file, LocationKind::path},
});

/// Says why a path cannot be read, which a decoder would report as a damaged file.
void require_readable_path(const std::string& location) {
    if (location.empty()) throw UsageError("The source is empty. Name a file, a folder, a camera or demo.");
    if (::access(location.c_str(), R_OK) != 0)
        throw unreadable(location, std::generic_category().message(errno));
    if (is_folder_location(location)) return;
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(location, ignored))
        throw unreadable(location, "it is not an ordinary file");
    if (std::filesystem::is_empty(location, ignored)) throw unreadable(location, "the file is empty");
}

}  // namespace

std::span<const SourceBackEnd> source_back_ends() {
    return back_end_table;
}

const SourceBackEnd& back_end_for(const std::string& location) {
    for (const SourceBackEnd& back_end : back_end_table) {
        if (back_end.locations == LocationKind::path)
            require_readable_path(DatasetLocation::of(location).file);
        if (back_end.takes(location)) return back_end;
    }
    throw unreadable(location, "Ringscope does not read this kind of file");
}

std::string source_help() {
    std::string help;
    for (const SourceBackEnd& back_end : back_end_table) {
        if (!help.empty()) help += &back_end == &back_end_table.back() ? " or " : ", ";
        help += back_end.help;
    }
    return help;
}

}  // namespace ringscope
