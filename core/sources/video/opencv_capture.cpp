#include "core/sources/video/opencv_capture.h"

#include <glib.h>

#include <cmath>
#include <cstdlib>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

namespace ringscope {
namespace {

constexpr int url_open_limit_ms = 10'000;
constexpr int url_read_limit_ms = 10'000;
// Files without a rate give their clock's tick instead: 90,000 or 1,200,000 a second.
constexpr double highest_plausible_fps = 50'000;
constexpr double lowest_plausible_fps = 1.0 / 86'400;

/// FFmpeg is set up through the environment alone, which is safe to change only before there are threads.
[[maybe_unused]] const bool capture_libraries_set_up = []() noexcept {
    setenv("OPENCV_FFMPEG_LOGLEVEL", "-8", 0);
    // Without discardcorrupt, a frame that the file's end cuts short is painted in and delivered.
    setenv("OPENCV_FFMPEG_CAPTURE_OPTIONS", "fflags;+discardcorrupt|rtsp_transport;tcp", 0);
    g_log_set_handler(
        "GStreamer", static_cast<GLogLevelFlags>(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING),
        [](const gchar*, GLogLevelFlags, const gchar*, gpointer) {}, nullptr);
    return true;
}();

template <typename Call>
bool opencv_succeeds(Call call) {
    try {
        return call();
    } catch (const cv::Exception&) {
        return false;
    }
}

int opencv_type_of(PixelType type) {
    return type == PixelType::rgb8 ? CV_8UC3 : type == PixelType::mono8 ? CV_8UC1 : CV_16UC1;
}

}  // namespace

struct OpenCvCapture::State {
    std::vector<cv::VideoCapture> only{1};  ///< waitAny takes a list.
    std::vector<int> ready;
    cv::Mat raw;
    bool jpeg_packets = false;
    cv::Mat decoded_jpeg;
    cv::VideoCapture& device() { return only.front(); }
};

OpenCvCapture::OpenCvCapture() : state_(std::make_unique<State>()) {
    [[maybe_unused]] static const auto before = cv::utils::logging::setLogLevel(
        std::getenv("OPENCV_LOG_LEVEL") != nullptr ? cv::utils::logging::getLogLevel()
                                                   : cv::utils::logging::LOG_LEVEL_SILENT);
}

OpenCvCapture::~OpenCvCapture() = default;

bool OpenCvCapture::open(const std::string& location, Backend backend) {
    cv::VideoCapture& device = state_->device();
    return opencv_succeeds([&] {
        switch (backend) {
            case Backend::file: return device.open(location, cv::CAP_FFMPEG);
            case Backend::file_packets:
                return device.open(location, cv::CAP_FFMPEG, {cv::CAP_PROP_FORMAT, -1});
            case Backend::url:
                device.open(location, cv::CAP_FFMPEG,
                            {cv::CAP_PROP_OPEN_TIMEOUT_MSEC, url_open_limit_ms,
                             cv::CAP_PROP_READ_TIMEOUT_MSEC, url_read_limit_ms});
                // With FFmpeg 5, OpenCV misses a change of size. JPEGs can be taken undecoded instead.
                state_->jpeg_packets = (codec() == "MJPG" || codec() == "mjpe") && !claimed_frames() &&
                                       device.set(cv::CAP_PROP_FORMAT, -1);
                return device.isOpened();
            case Backend::gstreamer: return device.open(location, cv::CAP_GSTREAMER);
            case Backend::v4l2: return device.open(location, cv::CAP_V4L2);
        }
        return false;
    });
}

bool OpenCvCapture::grab() {
    return opencv_succeeds([&] {
        if (!state_->device().grab()) return false;
        if (state_->jpeg_packets && !retrieve_raw().empty()) {
            state_->decoded_jpeg =
                cv::imdecode(state_->raw, cv::IMREAD_COLOR | cv::IMREAD_IGNORE_ORIENTATION);
        }
        return true;
    });
}

bool OpenCvCapture::is_series_of_jpegs() const {
    return state_->jpeg_packets;
}

std::optional<FrameFormat> OpenCvCapture::retrieve(const FrameFormat& expected, std::span<std::byte> slot) {
    cv::Mat image;
    if (!slot.empty())
        image = {expected.size.height, expected.size.width, opencv_type_of(expected.pixel.type), slot.data()};
    cv::Mat target = image;  // With one object as source and target, cvtColor would copy it first.
    if (state_->jpeg_packets) {
        image = state_->decoded_jpeg;
    } else if (!opencv_succeeds([&] { return state_->device().retrieve(image); })) {
        return std::nullopt;
    }
    if (image.empty()) return std::nullopt;
    // Given another size or type, OpenCV has allocated in silence.
    if (image.size() == target.size() && image.type() == target.type()) {
        if (image.type() == CV_8UC3) {
            cv::cvtColor(image, target, cv::COLOR_BGR2RGB);
        } else if (image.data != target.data) {
            image.copyTo(target);
        }
        return expected;
    }
    for (const PixelType type : {PixelType::rgb8, PixelType::mono8, PixelType::mono16}) {
        if (image.type() != opencv_type_of(type)) continue;
        return FrameFormat{checked_frame_size(image.cols, image.rows),
                           type == expected.pixel.type ? expected.pixel : PixelFormat::full(type)};
    }
    return std::nullopt;
}

Seconds OpenCvCapture::time() const {
    // In a stream that names no start, OpenCV subtracts the marker for "unknown".
    const Seconds time = Milliseconds(state_->device().get(cv::CAP_PROP_POS_MSEC));
    return std::abs(time.count()) < 1e10 ? time : Seconds::zero();
}

double OpenCvCapture::claimed_fps() const {
    return state_->device().get(cv::CAP_PROP_FPS);
}

std::optional<double> OpenCvCapture::fps() const {
    const double fps = claimed_fps();
    return fps >= lowest_plausible_fps && fps <= highest_plausible_fps ? std::optional(fps) : std::nullopt;
}

std::optional<std::int64_t> OpenCvCapture::claimed_frames() const {
    const double frames = state_->device().get(cv::CAP_PROP_FRAME_COUNT);
    return frames >= 1 && frames < 1e9 ? std::optional<std::int64_t>(std::llround(frames)) : std::nullopt;
}

std::string OpenCvCapture::codec() const {
    const auto code = static_cast<std::int64_t>(state_->device().get(cv::CAP_PROP_FOURCC));
    std::string name;
    for (int shift = 0; shift < 32; shift += 8) name += static_cast<char>(code >> shift);
    return name;
}

bool OpenCvCapture::is_deep_grey() const {
    // FFmpeg tags such a format 'Y', '1', 0, bits; backwards if it is big-endian.
    const auto code = static_cast<std::int64_t>(state_->device().get(cv::CAP_PROP_CODEC_PIXEL_FORMAT));
    return (code & 0xffffff) == ('Y' | '1' << 8) || code >> 8 == ('Y' << 16 | '1' << 8);
}

void OpenCvCapture::seek_near(std::int64_t frame) {
    opencv_succeeds(
        [&] { return state_->device().set(cv::CAP_PROP_POS_FRAMES, static_cast<double>(frame)); });
}

void OpenCvCapture::set_camera_mode(std::uint32_t code, Size size, std::optional<double> fps, int buffers,
                                    bool raw) {
    const auto set = [&](int property, double value) {
        opencv_succeeds([&] { return state_->device().set(property, value); });
    };
    set(cv::CAP_PROP_FOURCC, code);
    set(cv::CAP_PROP_FRAME_WIDTH, size.width);
    set(cv::CAP_PROP_FRAME_HEIGHT, size.height);
    set(cv::CAP_PROP_BUFFERSIZE, buffers);
    if (fps) set(cv::CAP_PROP_FPS, std::max(1.0, std::floor(*fps)));  // OpenCV takes whole rates only.
    set(cv::CAP_PROP_CONVERT_RGB, raw ? 0 : 1);
}

OpenCvCapture::Wait OpenCvCapture::wait_and_grab(std::chrono::milliseconds patience) {
    errno = 0;
    try {
        const bool any = cv::VideoCapture::waitAny(state_->only, state_->ready,
                                                   std::chrono::nanoseconds(patience).count());
        return any && !state_->ready.empty() ? Wait::grabbed : Wait::nothing;
    } catch (const cv::Exception&) {
        // A signal also ends the wait with an exception.
        return errno == EINTR ? Wait::nothing : Wait::failed;
    }
}

std::span<const std::byte> OpenCvCapture::retrieve_raw() {
    cv::Mat& raw = state_->raw;
    if (!opencv_succeeds([&] { return state_->device().retrieve(raw); })) return {};
    return {raw.ptr<std::byte>(), raw.total() * raw.elemSize()};
}

}  // namespace ringscope
