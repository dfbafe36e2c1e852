#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "core/base/clock.h"
#include "core/frame/format.h"

namespace ringscope {

/// OpenCV's VideoCapture, silenced, and with its failures as return values. One thread at a time.
class OpenCvCapture {
public:
    enum class Backend : std::uint8_t {
        file,
        file_packets,  ///< Grabs without decoding, to count frames.
        url,
        gstreamer,
        v4l2,
    };
    enum class Wait : std::uint8_t { grabbed, nothing, failed };

    OpenCvCapture();
    ~OpenCvCapture();
    OpenCvCapture(const OpenCvCapture&) = delete;
    OpenCvCapture& operator=(const OpenCvCapture&) = delete;

    bool open(const std::string& location, Backend backend);

    /// Waits for the next frame. False at the end, or on a failure.
    bool grab();
    /// Writes the grabbed frame into `slot` if it has the `expected` format, and returns the format that it
    /// has. Except with V4L2, it can be retrieved again.
    std::optional<FrameFormat> retrieve(const FrameFormat& expected, std::span<std::byte> slot);
    std::optional<FrameFormat> grabbed_format() { return retrieve({}, {}); }
    /// The grabbed frame's, on the backend's clock; 0 if it has none.
    Seconds time() const;

    // What the header claims.
    double claimed_fps() const;
    std::optional<std::int64_t> claimed_frames() const;
    /// Nothing if the claim cannot be a camera's rate.
    std::optional<double> fps() const;
    std::string codec() const;
    bool is_deep_grey() const;
    /// A live stream of them, whose rate and times FFmpeg makes up.
    bool is_series_of_jpegs() const;

    /// By time, so not always exactly.
    void seek_near(std::int64_t frame);

    // V4L2 only.
    void set_camera_mode(std::uint32_t code, Size size, std::optional<double> fps, int buffers, bool raw);
    /// Not for the first frame. Each grabbed frame must be retrieved.
    Wait wait_and_grab(std::chrono::milliseconds patience);
    /// Valid until the next call.
    std::span<const std::byte> retrieve_raw();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace ringscope
