#include "core/files/movie_writer.h"

#include <fmt/format.h>

#include <cstdlib>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include "core/files/output_file.h"

namespace ringscope {
namespace {

/// OpenCV sets FFmpeg up from the environment, which is safe to change only before there are threads.
[[maybe_unused]] const int ffmpeg_is_silenced = setenv("OPENCV_FFMPEG_LOGLEVEL", "-8", 0);

}  // namespace

struct MovieWriter::Encoder {
    Size size;
    cv::VideoWriter video;
    cv::Mat even;
    cv::Mat bgr;
};

double MovieWriter::playback_fps(std::optional<double> source_fps) {
    return source_fps && *source_fps >= 1 && *source_fps <= 120 ? *source_fps : 30;
}

// An absolute path, or FFmpeg would take a name with a colon for a protocol.
MovieWriter::MovieWriter(const std::filesystem::path& path, bool overwrite, double fps)
    : path_(absolute(path)), overwrite_(overwrite), fps_(fps) {}

MovieWriter::~MovieWriter() = default;

void MovieWriter::open(Size size) {
    OutputFile(path_, overwrite_).close();  // OpenCV replaces anything, and does not say why it cannot.
    auto encoder = std::make_unique<Encoder>();
    encoder->size = size;
    const cv::Size even(size.width + size.width % 2, size.height + size.height % 2);
    const int h264 = cv::VideoWriter::fourcc('a', 'v', 'c', '1');
    if (!encoder->video.open(path_.string(), cv::CAP_FFMPEG, h264, fps_, even)) {
        std::error_code ignored;
        remove(path_, ignored);
        throw Error(
            fmt::format("Cannot write {}: OpenCV has no H.264 encoder for {}x{}. Save a .tif instead.",
                        path_.string(), size.width, size.height));
    }
    encoder_ = std::move(encoder);
}

void MovieWriter::append(const ImageView& rgb) {
    const Size size = rgb.format.size;
    if (!encoder_) open(size);
    if (size != encoder_->size) {
        throw Error(fmt::format("Cannot go on with {}: its frames changed from {}x{} to {}x{}.",
                                path_.string(), encoder_->size.width, encoder_->size.height, size.width,
                                size.height));
    }
    const cv::Mat pixels(size.height, size.width, CV_8UC3, const_cast<std::byte*>(rgb.bytes.data()));
    cv::copyMakeBorder(pixels, encoder_->even, 0, size.height % 2, 0, size.width % 2, cv::BORDER_REPLICATE);
    cv::cvtColor(encoder_->even, encoder_->bgr, cv::COLOR_RGB2BGR);
    encoder_->video.write(encoder_->bgr);
    ++frames_;
}

void MovieWriter::finish() {
    if (!encoder_) return;
    encoder_.reset();
    // OpenCV swallows write errors. The index comes last in the file, so it tells whether all went well.
    const cv::VideoCapture movie(path_.string(), cv::CAP_FFMPEG);
    if (movie.isOpened() && movie.get(cv::CAP_PROP_FRAME_COUNT) == static_cast<double>(frames_)) return;
    if (std::error_code ignored; !movie.isOpened()) remove(path_, ignored);  // No player could open it.
    throw Error(fmt::format("Cannot write {}: it came out incomplete. Check that the disk has room.",
                            path_.string()));
}

}  // namespace ringscope
