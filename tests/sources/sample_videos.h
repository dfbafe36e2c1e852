#pragma once

#include <gtest/gtest.h>

#include <opencv2/videoio.hpp>

#include "core/sources/video/opencv_capture.h"
#include "tests/sources/source_reader.h"
#include "tests/support/files.h"

namespace ringscope::test {

inline std::vector<StampedImage> all_video_frames(SourceReader& video) {
    std::vector<StampedImage> frames;
    while (auto frame = video.next()) frames.push_back(std::move(*frame));
    return frames;
}

/// Red, with a white bar that moves.
inline void write_moving_bar(cv::VideoWriter writer, cv::Size size = {128, 48}) {
    ASSERT_TRUE(writer.isOpened());
    for (int n = 0; n < 100; ++n) {
        cv::Mat image(size, CV_8UC3, cv::Scalar(0, 0, 250));
        image(cv::Rect(n, 24, 8, 24)) = cv::Scalar::all(255);
        writer.write(image);
    }
}

/// Returns the file's bytes.
inline std::string write_bar_video(const std::filesystem::path& path, const char* codec,
                                   cv::Size size = {128, 48}) {
    const int code = cv::VideoWriter::fourcc(codec[0], codec[1], codec[2], codec[3]);
    write_moving_bar({path.string(), cv::CAP_FFMPEG, code, 20, size}, size);
    return read_file(path);
}

inline bool has_gstreamer_plugins() {
    const OpenCvCapture silences_opencv;
    return cv::VideoCapture("videotestsrc num-buffers=1 ! jpegenc ! jpegdec ! videoconvert ! appsink",
                            cv::CAP_GSTREAMER)
        .isOpened();
}

}  // namespace ringscope::test
