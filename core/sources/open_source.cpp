#include "core/sources/open_source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/files/stack_files.h"
#include "core/sources/back_ends.h"
#include "core/sources/channels/open_channels.h"
#include "core/sources/files/axes.h"
#include "core/sources/files/tiff_file.h"
#include "core/sources/read_image.h"

namespace ringscope {
namespace {

std::vector<std::string_view> ignored_options(const SourceSettings& settings, CameraOptions taken) {
    std::vector<std::string_view> names;
    if (taken == CameraOptions::none) {
        if (settings.size) names.emplace_back("--size");
        if (settings.format) names.emplace_back("--format");
        if (settings.fps) names.emplace_back("--fps");
    }
    if (taken != CameraOptions::all) {
        if (settings.exposure_ms) names.emplace_back("--exposure");
        if (settings.gain) names.emplace_back("--gain");
        if (settings.yuv_range) names.emplace_back("--yuv-range");
        if (settings.capture) names.emplace_back("--capture");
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

/// The pipeline takes many times a frame's memory before it reads one. So where a header claims a very large
/// frame, that frame is read first, into memory that is taken only as pixels arrive. Throws Error.
void require_large_frame_to_exist(Source& source, const std::string& location) {
    // No sensor has a longer side, and it allows a line scan of four hours at 1,000 lines a second.
    constexpr int longest_side = 1 << 24;
    constexpr std::size_t large_pixels = std::size_t{1} << 24;
    const Size size = source.info().format.size;
    if (std::max(size.width, size.height) > longest_side) {
        throw unreadable(
            location, fmt::format("its header claims {}x{} pixels, and the limit of a side is {}", size.width,
                                  size.height, longest_side));
    }
    if (!source.info().seekable || size.pixels() <= large_pixels) return;
    read_image(source);
    source.seek(0);
}

/// Applies what means the same for every source: the frame limit, a typed pixel size and a typed interval.
class AdjustedSource final : public Source {
public:
    AdjustedSource(std::unique_ptr<Source> source, SourceSettings settings, const SourceBackEnd& back_end)
        : source_(std::move(source)), settings_(std::move(settings)) {
        if (const auto ignored = ignored_options(settings_, back_end.options); !ignored.empty()) {
            add_notice(fmt::format("Ignored for {}: {}.", back_end.noun, fmt::join(ignored, ", ")));
        }
        if (back_end.options == CameraOptions::none && exceeds_stated_bits(*source_, settings_.location)) {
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
        if (settings_.pixel_size_um) {
            info_.pixel_size_um = settings_.pixel_size_um;
            info_.pixel_aspect = 1;
        }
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
            // Refresh info_, because callers may still hold a reference to it.
            info();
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
    /// Replaces the format that the file states.
    std::optional<PixelFormat> pixel_;
    mutable SourceInfo info_;
    std::int64_t next_ = 0;
    /// Frames that the camera lost. Each took one interval, so they count toward the times of later frames.
    std::int64_t lost_ = 0;
};

std::unique_ptr<Source> open_location(const SourceSettings& settings, const std::stop_token& stop) {
    const SourceBackEnd& back_end = back_end_for(settings.location);
    auto source = back_end.open(settings, stop);
    require_choice_within(PlaneChoice::of(settings), source->info());
    if (back_end.locations == LocationKind::path) require_large_frame_to_exist(*source, settings.location);
    return std::make_unique<AdjustedSource>(std::move(source), settings, back_end);
}

}  // namespace

std::unique_ptr<Source> open_source(const SourceSettings& settings, const std::stop_token& stop) {
    return open_channels(settings, [&](const SourceSettings& plain) { return open_location(plain, stop); });
}

}  // namespace ringscope
