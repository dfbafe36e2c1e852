#include "core/sources/video/video_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>

#include "core/base/error.h"
#include "core/sources/video/opencv_capture.h"

namespace ringscope {
namespace {

/// Counting frames reads the whole file. A larger one is believed until someone seeks in it.
constexpr std::uintmax_t eagerly_counted_bytes = 512 << 20;
/// Nearer than this, decoding forward is quicker than going back to a key frame.
constexpr std::int64_t near_video_frames = 24;
constexpr std::int64_t longest_damage_frames = 1000;
/// Matroska and others round their times to milliseconds.
constexpr Seconds video_time_tolerance{0.0011};

class VideoFile final : public Source {
public:
    VideoFile(const std::filesystem::path& path, std::uintmax_t bytes, const std::stop_token& stop)
        : path_(std::filesystem::absolute(path)) {  // FFmpeg would take "12:30.avi" for a URL.
        info_ = {.name = path.filename(), .seekable = true};
        const auto format = rewind() ? capture_.grabbed_format() : std::nullopt;
        // FFmpeg renders any text file as a video of a terminal.
        if (!format || capture_.codec() == "ansi") {
            throw Error(
                fmt::format("Cannot read {}: it is damaged, or not an image or video.", path.string()));
        }
        info_.format = *format;
        info_.fps = capture_.fps();
        info_.frames = claimed_frames_ = capture_.claimed_frames();
        origin_ = capture_.time();
        if (!info_.fps) {
            add_notice(fmt::format(
                "{} claims {:.0f} frames a second, which is ignored. Give the frame interval to get times.",
                info_.name, capture_.claimed_fps()));
        }
        if (capture_.is_deep_grey()) {
            add_notice(
                fmt::format("{} has more than 8 bits, and is reduced to 8. Convert it to TIFF to keep them.",
                            info_.name));
        }
        if (!claimed_frames_ || bytes <= eagerly_counted_bytes) count_frames(stop);
    }

    const SourceInfo& info() const override { return info_; }
    void seek(std::int64_t frame) override { wanted_ = std::max<std::int64_t>(frame, 0); }

    ReadResult read(SlotSupply& slots, const std::stop_token& stop) override {
        const auto started = Clock::now();
        const bool far = wanted_ < grabbed_ || wanted_ > grabbed_ + near_video_frames;
        if (far && wanted_ > near_video_frames && !counted_) count_frames(stop);
        if (counted_ && wanted_ >= info_.frames) return EndOfSource{};
        if (far) jump();
        while (grabbed_ < wanted_) {
            if (stop.stop_requested()) return NoFrame{};
            if (!grab_next()) return end_after(grabbed_ + 1);
        }
        const Milliseconds decoding = Clock::now() - started;
        Frame frame{slots.take(), {.number = wanted_}};
        const auto converting = Clock::now();
        const auto format = capture_.retrieve(info_.format, frame.slot.bytes());
        if (!format) return end_after(grabbed_);
        if (std::exchange(info_.format, *format) != *format) return FormatChanged{};
        if (info_.fps) {
            frame.stamp.time = time_;
            frame.stamp.clock = SourceClock::file;
        }
        frame.stamp.arrival = Clock::now();
        frame.stamp.capture = decoding + (frame.stamp.arrival - converting);
        ++wanted_;
        return frame;
    }

private:
    bool rewind() {
        grabbed_ = 0;
        time_ = {};
        return capture_.open(path_, OpenCvCapture::Backend::file) && capture_.grab();
    }

    Seconds even_time(std::int64_t frame) const { return Seconds(static_cast<double>(frame) / *info_.fps); }
    bool is_on_time(std::int64_t frame) const {
        const Seconds error = std::chrono::abs(capture_.time() - origin_ - even_time(frame));
        return error < std::min(video_time_tolerance, even_time(1) / 2);
    }

    bool grab_next() {
        // A frame that cannot be decoded fails like the end of the file, but more may follow it.
        for (std::int64_t tries = std::min(info_.frames.value_or(0) - grabbed_ - 1, longest_damage_frames);
             !capture_.grab();) {
            if (--tries <= 0) return false;
        }
        ++grabbed_;
        if (!info_.fps) return true;
        const Seconds stored = capture_.time() - origin_;
        if (stored <= time_) {  // The last frames of some files have no time.
            time_ += even_time(1);
        } else if (is_on_time(grabbed_)) {
            time_ = even_time(grabbed_);
        } else {
            time_ = stored;
            evenly_timed_ = false;
        }
        return true;
    }

    /// Grabs the wanted frame or one before it. OpenCV seeks by time, which finds the right frame only if
    /// frames are evenly spaced and none is missing; other files are decoded from their start.
    void jump() {
        const bool by_time = wanted_ > near_video_frames && counted_ && info_.fps && evenly_timed_ &&
                             info_.frames == claimed_frames_;
        if (by_time) {
            capture_.seek_near(wanted_);
            if (capture_.grab() && is_on_time(wanted_)) {
                grabbed_ = wanted_;
                time_ = even_time(wanted_);
                return;
            }
            evenly_timed_ = false;
        }
        if ((by_time || wanted_ < grabbed_) && !rewind()) {
            throw Error(
                fmt::format("Cannot read {} any more: it has been moved or changed.", path_.string()));
        }
    }

    void count_frames(const std::stop_token& stop) {
        OpenCvCapture packets;
        if (!packets.open(path_, OpenCvCapture::Backend::file_packets)) return;
        std::int64_t frames = 0;
        for (; packets.grab(); ++frames) {
            if (stop.stop_requested()) return;
        }
        if (frames > 0) settle_count(frames);
    }

    EndOfSource end_after(std::int64_t frames) {
        settle_count(frames);
        // The decoder has lost the last frame, so reading it again must start over.
        grabbed_ = frames;
        return {};
    }

    void settle_count(std::int64_t frames) {
        const std::int64_t promised = info_.frames.value_or(0);
        // Containers without a count give their duration, which sound may lengthen.
        const bool estimated = !counted_ && has_extension({".mkv", ".webm", ".mpg", ".mpeg", ".ts", ".mts",
                                                           ".wmv", ".flv", ".ogv"});
        if (frames < promised - (estimated ? 2 + promised / 100 : 0)) {
            add_notice(fmt::format("{} is truncated or damaged: it lists {} frames, and {} can be read.",
                                   info_.name, promised, frames));
        } else if (promised == 0 && !counted_) {
            add_notice(
                fmt::format("{} has no frame count, so it is probably truncated or unfinished. Its {} whole "
                            "frames are read.",
                            info_.name, frames));
        }
        info_.frames = frames;
        counted_ = true;
    }

    bool has_extension(std::initializer_list<const char*> extensions) const {
        return std::any_of(extensions.begin(), extensions.end(), [&](const char* extension) {
            return strcasecmp(path_.extension().c_str(), extension) == 0;
        });
    }

    std::filesystem::path path_;
    SourceInfo info_;
    OpenCvCapture capture_;
    std::optional<std::int64_t> claimed_frames_;
    bool counted_ = false;
    bool evenly_timed_ = true;  ///< As far as has been seen.
    Seconds origin_{};
    std::int64_t wanted_ = 0;
    std::int64_t grabbed_ = 0;
    Seconds time_{};  ///< The grabbed frame's.
};

}  // namespace

std::unique_ptr<Source> open_video_file(const SourceSettings& settings, const std::stop_token& stop) {
    const std::filesystem::path path = settings.location;
    std::error_code failure;
    const std::uintmax_t bytes = std::filesystem::file_size(path, failure);
    if (!failure && access(path.c_str(), R_OK) != 0) failure.assign(errno, std::generic_category());
    if (failure) throw Error(fmt::format("Cannot read {}: {}.", path.string(), failure.message()));
    if (bytes == 0) throw Error(fmt::format("Cannot read {}: the file is empty.", path.string()));
    return std::make_unique<VideoFile>(path, bytes, stop);
}

}  // namespace ringscope
