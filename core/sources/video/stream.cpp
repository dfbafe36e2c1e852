#include "core/sources/video/stream.h"

#include <fmt/format.h>
#include <gst/gst.h>

#include "core/base/error.h"
#include "core/sources/cameras/live_source.h"
#include "core/sources/cameras/live_wait.h"
#include "core/sources/cameras/worker.h"
#include "core/sources/video/opencv_capture.h"

namespace ringscope {
namespace {

constexpr std::string_view pipeline_prefix = "gst:";

struct StreamAddress {
    std::string name;  ///< Without a password.
    std::string location;
    OpenCvCapture::Backend backend = OpenCvCapture::Backend::url;

    bool finite = false;  ///< Known to end by itself.
};

bool mentions(std::string_view text, std::string_view word) {
    return text.find(word) != std::string_view::npos;
}

StreamAddress url_address(const std::string& url) {
    std::string name = url;
    const std::size_t host = name.find("://") + 3;
    const std::size_t at = name.rfind('@', name.find('/', host));
    if (at != std::string::npos && at >= host) name.erase(host, at + 1 - host);
    return {name, url, OpenCvCapture::Backend::url, url.starts_with("file://")};
}

/// OpenCV would go on with what is left of a faulty pipeline, and wait for it for ever.
void check_pipeline(const std::string& description) {
    gst_init(nullptr, nullptr);
    GError* error = nullptr;
    GstElement* pipeline =
        gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
    if (pipeline != nullptr) gst_object_unref(pipeline);
    if (error == nullptr) return;
    const std::string cause = error->message;
    g_error_free(error);
    throw Error(fmt::format("The GStreamer pipeline cannot be built: {}.", cause));
}

/// OpenCV hands over planar and Bayer frames as if they were grey, so the pipeline always ends in a
/// conversion.
StreamAddress pipeline_address(const std::string& location) {
    std::string head = location.substr(pipeline_prefix.size());
    std::string sink = "appsink sync=false";
    if (const std::size_t link = head.rfind('!');
        link != std::string::npos && mentions(head.substr(link), "appsink")) {
        sink = head.substr(link + 1);
        head.erase(link);
    }
    if (head.find_first_not_of(' ') == std::string::npos) {
        throw UsageError("\"gst:\" needs a pipeline, as in gst:videotestsrc.");
    }
    const char* layout = mentions(head, "GRAY16") ? "GRAY16_LE" : "{BGR,GRAY8}";
    return {"GStreamer pipeline",
            fmt::format("{} ! videoconvert ! video/x-raw,format={} ! {}", head, layout, sink),
            OpenCvCapture::Backend::gstreamer, mentions(head, "filesrc") || mentions(head, "num-buffers")};
}

Error stream_failure(const StreamAddress& address) {
    if (address.backend == OpenCvCapture::Backend::url) {
        return Error(fmt::format("No video comes from {}. Check the address, the network and any password.",
                                 address.name));
    }
    return Error(
        "The GStreamer pipeline gives no video. Try it with gst-launch-1.0, which names the element that "
        "fails.");
}

class StreamConnection final : public Connection {
public:
    explicit StreamConnection(const StreamAddress& address) {
        if (address.backend == OpenCvCapture::Backend::gstreamer) check_pipeline(address.location);
        const bool grabbed = capture_.open(address.location, address.backend) && capture_.grab();
        const auto format = grabbed ? capture_.grabbed_format() : std::nullopt;
        if (!format) throw stream_failure(address);
        info_ = {.name = address.name,
                 .format = *format,
                 .frames = capture_.claimed_frames(),
                 .fps = capture_.fps()};
        info_.live = !address.finite && !info_.frames;
        if (address.backend == OpenCvCapture::Backend::gstreamer) {
            // OpenCV gives neither a frame's own time nor a count that is sure to be of frames.
            info_.frames.reset();
            clock_ = !info_.live && info_.fps ? SourceClock::nominal : SourceClock::host;
        } else if (capture_.is_series_of_jpegs()) {
            info_.fps.reset();
            clock_ = SourceClock::host;
        }
    }

    const SourceInfo& info() const override { return info_; }

    ReadResult read(SlotSupply& slots, const std::stop_token& /*stop*/) override {
        if (ended_) return EndOfSource{};
        if (!grabbed_) {
            if (!grabbing_.valid()) grabbing_ = grabber_.run([this] { return capture_.grab(); });
            if (!is_ready(grabbing_, read_patience)) return NoFrame{};
            if (!grabbing_.get()) return end();
            grabbed_ = true;
        }
        const auto started = Clock::now();
        Frame frame{slots.take(), {.clock = clock_}};
        const auto format = capture_.retrieve(info_.format, frame.slot.bytes());
        if (format && std::exchange(info_.format, *format) != *format) return FormatChanged{};
        grabbed_ = false;
        if (!format) return NoFrame{};
        if (clock_ == SourceClock::stream && (delivered_ == 0 || capture_.time() != Seconds::zero())) {
            frame.stamp.time = capture_.time();
        }
        if (clock_ == SourceClock::nominal)
            frame.stamp.time = Seconds(static_cast<double>(delivered_) / *info_.fps);
        frame.stamp.arrival = Clock::now();
        frame.stamp.capture = frame.stamp.arrival - started;
        ++delivered_;
        return frame;
    }

private:
    ReadResult end() {
        if (info_.live) return NoFrame{NoFrame::Reason::unplugged};
        if (delivered_ < info_.frames.value_or(0)) {
            add_notice(
                fmt::format("{} ended after {} of its {} frames.", info_.name, delivered_, *info_.frames));
        }
        ended_ = true;
        return EndOfSource{};
    }

    OpenCvCapture capture_;
    BlockingWorker
        grabber_;  ///< Has the capture while `grabbing_` is pending, and is joined before it closes.
    std::future<bool> grabbing_;
    SourceInfo info_;
    std::int64_t delivered_ = 0;
    SourceClock clock_ = SourceClock::stream;
    bool grabbed_ = true;
    bool ended_ = false;
};

}  // namespace

std::unique_ptr<Source> open_stream(const SourceSettings& settings, const std::stop_token& stop) {
    const StreamAddress address = settings.location.starts_with(pipeline_prefix)
                                      ? pipeline_address(settings.location)
                                      : url_address(settings.location);
    return open_live_source(
        [address](const CameraRequest& /*request*/) { return std::make_unique<StreamConnection>(address); },
        {}, stop);
}

}  // namespace ringscope
