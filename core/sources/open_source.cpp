#include "core/sources/open_source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>

#include "core/files/stack_files.h"
#include "core/recording/open_recording.h"
#include "core/sources/cameras/genicam_camera.h"
#include "core/sources/cameras/v4l2_camera.h"
#include "core/sources/demo/demo_source.h"
#include "core/sources/files/file_names.h"
#include "core/sources/files/open_folder.h"
#include "core/sources/files/open_image.h"
#include "core/sources/files/series.h"
#include "core/sources/read_image.h"
#include "core/sources/video/stream.h"
#include "core/sources/video/video_file.h"

namespace ringscope {
namespace {

/// Which of the options for cameras a kind of source takes.
enum class TakenOptions : std::uint8_t { none, mode, all };

struct SourceKind {
    bool (*matches)(const std::string& location);
    std::unique_ptr<Source> (*open)(const SourceSettings&, const std::stop_token&);
    TakenOptions options;
    const char* name;
};

std::filesystem::file_type file_type_at(const std::string& location) {
    std::error_code ignored;
    return std::filesystem::status(location, ignored).type();
}

/// Comes after the kinds that are no files, and says why a file cannot be opened before any decoder tries.
bool is_readable_folder(const std::string& location) {
    if (location.empty()) throw UsageError("The source is empty. Name a file, a folder, a camera or demo.");
    if (::access(location.c_str(), R_OK) != 0)
        throw unreadable(location, std::generic_category().message(errno));
    const auto type = file_type_at(location);
    if (type == std::filesystem::file_type::directory) return true;
    if (type != std::filesystem::file_type::regular) throw unreadable(location, "it is not an ordinary file");
    if (std::error_code ignored; std::filesystem::is_empty(location, ignored))
        throw unreadable(location, "the file is empty");
    return false;
}

std::unique_ptr<Source> open_tiff_source(const SourceSettings& settings, const std::stop_token& /*stop*/) {
    if (auto recording = open_recording(settings.location, settings)) return recording;
    return open_tiff(settings.location, {settings.channel, settings.position});
}

/// The first that matches opens the location.
constexpr auto source_kinds = std::to_array<SourceKind>({
    {[](const std::string& at) { return at == "demo" || at.starts_with("demo:"); }, open_demo,
     TakenOptions::mode, "the demo"},
    {[](const std::string& at) { return at.starts_with("genicam:"); }, open_genicam_camera, TakenOptions::all,
     "a camera"},
    {[](const std::string& at) {
         return at.starts_with("camera:") || at.starts_with("/dev/video") ||
                file_type_at(at) == std::filesystem::file_type::character;
     },
     open_v4l2_camera, TakenOptions::all, "a camera"},
    {[](const std::string& at) { return at.starts_with("gst:") || at.find("://") != std::string::npos; },
     open_stream, TakenOptions::none, "a stream"},
    {is_readable_folder,
     [](const SourceSettings& settings, const std::stop_token& stop) {
         return open_folder(settings.location, {settings.channel, settings.position}, stop);
     },
     TakenOptions::none, "a folder"},
    {[](const std::string& at) { return has_tiff_signature(at) || image_kind_of(at) == ImageKind::tiff; },
     open_tiff_source, TakenOptions::none, "a file"},
    {[](const std::string& at) { return image_kind_of(at) != ImageKind::none; },
     [](const SourceSettings& settings, const std::stop_token&) { return open_image(settings.location); },
     TakenOptions::none, "a file"},
    {[](const std::string&) { return true; }, open_video_file, TakenOptions::none, "a file"},
});

std::vector<std::string_view> ignored_options(const SourceSettings& settings, TakenOptions taken) {
    std::vector<std::string_view> names;
    if (taken == TakenOptions::none) {
        if (settings.size) names.emplace_back("--size");
        if (settings.format) names.emplace_back("--format");
        if (settings.fps) names.emplace_back("--fps");
    }
    if (taken != TakenOptions::all) {
        if (settings.exposure_ms) names.emplace_back("--exposure");
        if (settings.gain) names.emplace_back("--gain");
    }
    return names;
}

/// Whether a file that states a sensor of under 16 bits has larger values in its first frame. Some programs
/// shift the values to the top of the word, or scale them and keep the statement. Ringscope's own
/// files keep their depth, so that a replay counts saturation as the live run did.
bool exceeds_stated_bits(Source& source, const std::string& location) {
    const SourceInfo& info = source.info();
    const PixelFormat pixel = info.format.pixel;
    if (!info.seekable || pixel.type != PixelType::mono16 || pixel == PixelFormat::full(pixel.type))
        return false;
    if (StackMark::of(location)) return false;
    const auto first = read_image(source);
    source.seek(0);
    return first &&
           std::ranges::max(first->image.view().samples<std::uint16_t>()) >> pixel.significant_bits != 0;
}

/// Applies what means the same for every source: the frame limit, a typed pixel size and a typed interval.
class AdjustedSource final : public Source {
public:
    AdjustedSource(std::unique_ptr<Source> source, SourceSettings settings, const SourceKind& kind)
        : source_(std::move(source)), settings_(std::move(settings)) {
        if (const auto ignored = ignored_options(settings_, kind.options); !ignored.empty()) {
            add_notice(fmt::format("Ignored for {}: {}.", kind.name, fmt::join(ignored, ", ")));
        }
        if (kind.options == TakenOptions::none && exceeds_stated_bits(*source_, settings_.location)) {
            pixel_ = PixelFormat::full(PixelType::mono16);
            add_notice(fmt::format("The file states {} bits and has larger values, so it is read as 16-bit.",
                                   source_->info().format.pixel.significant_bits));
        }
    }

    // A camera's rate may change with any call to its controls, so this is worked out on each call.
    const SourceInfo& info() const override {
        info_ = source_->info();
        if (pixel_) info_.format.pixel = *pixel_;
        if (settings_.frames)
            info_.frames = std::min(*settings_.frames, info_.frames.value_or(*settings_.frames));
        if (settings_.pixel_size_um) info_.pixel_size_um = settings_.pixel_size_um;
        if (settings_.frame_interval_s) info_.fps = 1 / *settings_.frame_interval_s;
        return info_;
    }

    ReadResult read(SlotSupply& slots, const std::stop_token& stop) override {
        if (settings_.frames && next_ >= *settings_.frames) return EndOfSource{};
        ReadResult result = source_->read(slots, stop);
        if (auto* frame = std::get_if<Frame>(&result)) {
            FrameStamp& stamp = frame->stamp;
            next_ = stamp.number + 1;
            if (source_->info().live && stamp.number > 0) lost_ += stamp.lost_before;
            if (settings_.frame_interval_s) {
                stamp.time = Seconds(static_cast<double>(stamp.number + lost_) * *settings_.frame_interval_s);
                stamp.clock = SourceClock::nominal;
            }
        } else {
            info();  // Callers may hold the reference.
        }
        return result;
    }

    void seek(std::int64_t frame) override {
        source_->seek(frame);
        next_ = frame;
    }

    CameraControls* controls() override { return source_->controls(); }

    std::vector<std::string> take_notices() override {
        for (std::string& notice : source_->take_notices()) add_notice(std::move(notice));
        return Source::take_notices();
    }

private:
    std::unique_ptr<Source> source_;
    SourceSettings settings_;
    std::optional<PixelFormat> pixel_;  ///< In place of what the file states.
    mutable SourceInfo info_;
    std::int64_t next_ = 0;
    std::int64_t lost_ = 0;  ///< A frame that a camera lost took its interval too.
};

}  // namespace

std::unique_ptr<Source> open_source(const SourceSettings& settings, const std::stop_token& stop) {
    const SourceKind& kind =
        *std::find_if(source_kinds.begin(), source_kinds.end(),
                      [&](const SourceKind& each) { return each.matches(settings.location); });
    auto source = kind.open(settings, stop);
    require_choice_within({settings.channel, settings.position}, source->info().channels,
                          source->info().positions);
    return std::make_unique<AdjustedSource>(std::move(source), settings, kind);
}

}  // namespace ringscope
