#include <gtest/gtest.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/videoio.hpp>

#include "core/sources/video/opencv_capture.h"
#include "core/sources/video/stream.h"
#include "core/sources/video/video_file.h"
#include "tests/sources/mjpeg_server.h"
#include "tests/sources/source_reader.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace ringscope::test {
namespace {

SourceReader video_at(const std::filesystem::path& path) {
    return SourceReader(open_video_file({.location = path}));
}

std::vector<StampedImage> all_video_frames(SourceReader& video) {
    std::vector<StampedImage> frames;
    while (auto frame = video.next()) frames.push_back(std::move(*frame));
    return frames;
}

std::int64_t sum_of_bytes(const Image& image) {
    const auto samples = image.view().samples<std::uint8_t>();
    return std::accumulate(samples.begin(), samples.end(), std::int64_t{0});
}

/// Red, with a white bar that moves.
void write_moving_bar(cv::VideoWriter writer) {
    ASSERT_TRUE(writer.isOpened());
    for (int n = 0; n < 100; ++n) {
        cv::Mat image(48, 128, CV_8UC3, cv::Scalar(0, 0, 250));
        image(cv::Rect(n, 24, 8, 24)) = cv::Scalar::all(255);
        writer.write(image);
    }
}

void write_bar_video(const std::filesystem::path& path, const char* codec) {
    const int code = cv::VideoWriter::fourcc(codec[0], codec[1], codec[2], codec[3]);
    write_moving_bar({path.string(), cv::CAP_FFMPEG, code, 20, {128, 48}});
}

void expect_exact_seeks(SourceReader& video, const std::vector<StampedImage>& played) {
    const std::size_t last = played.size() - 1;
    for (const std::size_t n :
         {last, last / 2, last / 2, std::size_t{0}, last - 1, std::size_t{3}, last / 2 + 1, last / 2 - 1}) {
        video.source->seek(static_cast<std::int64_t>(n));
        const StampedImage found = video.frame();
        EXPECT_EQ(found.stamp.number, n);
        EXPECT_EQ(found.stamp.time, played[n].stamp.time) << n;
        EXPECT_TRUE(found.image.bytes == played[n].image.bytes) << n;
    }
    video.source->seek(static_cast<std::int64_t>(played.size()));
    EXPECT_FALSE(video.next());
}

bool has_gstreamer_plugins() {
    const OpenCvCapture silences_opencv;
    return cv::VideoCapture("videotestsrc num-buffers=1 ! jpegenc ! jpegdec ! videoconvert ! appsink",
                            cv::CAP_GSTREAMER)
        .isOpened();
}

TEST(VideoFile, ReadsTheCardiomyocyteAsTheManifestSays) {
    const auto path = shared_data("cardiomyocyte_mjpeg.avi");
    if (!path) GTEST_SKIP() << "needs RINGSCOPE_SHARED";
    SourceReader video = video_at(*path);
    EXPECT_EQ(video.source->info().frames, 146);
    EXPECT_EQ(video.source->info().format, (FrameFormat{{400, 400}, {PixelType::rgb8, 8}}));
    const auto frames = all_video_frames(video);
    ASSERT_EQ(frames.size(), 146);
    EXPECT_EQ(sum_of_bytes(frames.front().image), 15485070);
    EXPECT_EQ(brightest<std::uint8_t>(frames.front().image), 136);
    EXPECT_EQ(sum_of_bytes(frames.back().image), 14532966);
    expect_exact_seeks(video, frames);
    EXPECT_EQ(video.notices(), "");
}

TEST(VideoFile, AnUnfinishedOneGivesItsWholeFramesAndNoRate) {
    const auto path = shared_data("ultrasound_unfinished.avi");
    if (!path) GTEST_SKIP() << "needs RINGSCOPE_SHARED";
    testing::internal::CaptureStderr();
    SourceReader video = video_at(*path);
    const SourceInfo info = video.source->info();
    const auto frames = all_video_frames(video);
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    EXPECT_EQ(info.frames, 2);
    EXPECT_EQ(info.format.size, (Size{1897, 573}));
    EXPECT_FALSE(info.fps);
    ASSERT_EQ(frames.size(), 2);
    EXPECT_EQ(sum_of_bytes(frames[0].image), 284044079);
    EXPECT_EQ(sum_of_bytes(frames[1].image), 284354285);
    EXPECT_FALSE(frames[1].stamp.time);
    const std::string notices = video.notices();
    EXPECT_TRUE(contains(notices, "unfinished") && contains(notices, "1200000 frames a second")) << notices;
}

TEST(VideoFile, CommonCodecsKeepColourTimeAndPosition) {
    const TempDir folder;
    for (const auto& [name, codec] : {std::pair{"12:30 é %d.avi", "MJPG"},
                                      {"a.mp4", "mp4v"},
                                      {"b.mp4", "avc1"},
                                      {"c.mkv", "avc1"},
                                      {"d.avi", "H264"},
                                      {"e.avi", "FFV1"}}) {
        SCOPED_TRACE(name);
        write_bar_video(folder / name, codec);
        SourceReader video = video_at(folder / name);
        EXPECT_EQ(video.source->info().frames, 100);
        const auto frames = all_video_frames(video);
        ASSERT_EQ(frames.size(), 100);
        EXPECT_EQ(lit_channels(frames[0].image, 60, 4), "r");
        EXPECT_NEAR(frames[99].stamp.time.value().count(), 4.95, 1e-9);
        SourceReader fresh = video_at(folder / name);
        expect_exact_seeks(fresh, frames);
        EXPECT_EQ(video.notices(), "");
    }
}

TEST(VideoFile, OneWithDroppedFramesKeepsItsTimesAndSeeksExactly) {
    if (!has_gstreamer_plugins()) GTEST_SKIP() << "needs GStreamer's base and good plug-ins";
    const TempDir folder;
    const std::string path = folder / "gaps.mkv";
    write_moving_bar(
        {"appsrc ! identity drop-probability=0.25 ! videoconvert ! jpegenc ! matroskamux ! filesink "
         "location=\"" +
             path + "\"",
         cv::CAP_GSTREAMER,
         0,
         20,
         {128, 48}});
    SourceReader video = video_at(path);
    const auto frames = all_video_frames(video);
    EXPECT_GT(frames.back().stamp.time.value().count(), static_cast<double>(frames.size()) / 20);
    SourceReader fresh = video_at(path);
    expect_exact_seeks(fresh, frames);
}

TEST(VideoFile, ATruncatedOneGivesOnlyWholeFrames) {
    const TempDir folder;
    write_bar_video(folder / "whole.avi", "MJPG");
    SourceReader whole = video_at(folder / "whole.avi");
    const auto expected = all_video_frames(whole);
    const std::string bytes = read_file(folder / "whole.avi");
    std::size_t end_of_frame_60 = 0;
    for (int n = 0; n <= 60; ++n) end_of_frame_60 = bytes.find("\xff\xd9", end_of_frame_60 + 2);
    write_file(folder / "cut.avi", bytes.substr(0, end_of_frame_60 - 30));
    SourceReader cut = video_at(folder / "cut.avi");
    EXPECT_EQ(cut.source->info().frames, 60);
    const auto frames = all_video_frames(cut);
    ASSERT_EQ(frames.size(), 60);
    EXPECT_TRUE(frames.back().image.bytes == expected[59].image.bytes);
    expect_exact_seeks(cut, frames);
    EXPECT_TRUE(contains(cut.notices(), "lists 100 frames, and 60 can be read"));
}

TEST(VideoFile, AFrameDamagedInTheMiddleIsReported) {
    const TempDir folder;
    write_bar_video(folder / "a.avi", "MJPG");
    std::string bytes = read_file(folder / "a.avi");
    const std::size_t start = bytes.find("\xff\xd8", bytes.size() / 2);
    const std::size_t length = bytes.find("\xff\xd9", start) - start;
    write_file(folder / "a.avi", bytes.replace(start, length, length, '\0'));
    SourceReader video = video_at(folder / "a.avi");
    const auto frames = all_video_frames(video);
    ASSERT_EQ(frames.size(), 99);
    EXPECT_NEAR(frames.back().stamp.time.value().count(), 4.95, 1e-9);
    EXPECT_TRUE(contains(video.notices(), "lists 100 frames, and 99 can be read"));
    expect_exact_seeks(video, frames);
}

TEST(VideoFile, BadFilesGetOneMessageAndNoChatter) {
    const TempDir folder;
    write_file(folder / "empty.avi", "");
    write_file(folder / "junk.mp4", std::string(5000, '\x7f'));
    std::string prose;
    for (int i = 0; i < 500; ++i) prose += "Mouse 12, second session.\n";
    write_file(folder / "notes.txt", prose);
    write_bar_video(folder / "whole.mp4", "mp4v");
    write_file(folder / "no_index.mp4", read_file(folder / "whole.mp4").substr(0, 3000));
    testing::internal::CaptureStderr();
    EXPECT_TRUE(fails_with([&] { video_at(folder / "missing.avi"); }, "No such file"));
    EXPECT_TRUE(fails_with([&] { video_at(folder / "empty.avi"); }, "is empty"));
    for (const char* name : {"junk.mp4", "notes.txt", "no_index.mp4"}) {
        EXPECT_TRUE(fails_with([&] { video_at(folder / name); }, "damaged")) << name;
    }
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(Pipeline, AFiniteOneIsReadLikeAFile) {
    if (!has_gstreamer_plugins()) GTEST_SKIP() << "needs GStreamer's base and good plug-ins";
    const std::string red =
        "gst:videotestsrc pattern=red num-buffers=7 ! video/x-raw,width=131,height=7,framerate=10/1";
    for (const char* ending : {"", ",format=I420 ! appsink"}) {
        SourceReader pipeline(open_stream({.location = red + ending}));
        EXPECT_FALSE(pipeline.source->info().live);
        const auto frames = all_video_frames(pipeline);
        ASSERT_EQ(frames.size(), 7);
        EXPECT_EQ(frames[6].image.format, (FrameFormat{{131, 7}, {PixelType::rgb8, 8}}));
        EXPECT_EQ(lit_channels(frames[6].image, 130, 6), "r");
        EXPECT_NEAR(frames[6].stamp.time.value().count(), 0.6, 1e-6);
    }
}

TEST(Pipeline, KeepsSixteenBits) {
    if (!has_gstreamer_plugins()) GTEST_SKIP() << "needs GStreamer's base and good plug-ins";
    SourceReader pipeline(open_stream({.location = "gst:videotestsrc is-live=true pattern=white ! "
                                                   "video/x-raw,format=GRAY16_BE,width=33,height=5"}));
    EXPECT_TRUE(pipeline.source->info().live);
    const Image image = pipeline.frame().image;
    ASSERT_EQ(image.format, (FrameFormat{{33, 5}, {PixelType::mono16, 16}}));
    EXPECT_GT(image.view().grey(33 * 5 - 1), 60'000);
}

TEST(Pipeline, ABadOneGetsOneMessageAndNoChatter) {
    testing::internal::CaptureStderr();
    EXPECT_TRUE(fails_with([] { open_stream({.location = "gst:nosuchsrc ! queue"}); }, "nosuchsrc"));
    EXPECT_TRUE(fails_with([] { open_stream({.location = "gst:videotestsrc colour=red"}); }, "colour"));
    EXPECT_TRUE(fails_with([] { open_stream({.location = "gst:audiotestsrc"}); }, "cannot be built"));
    EXPECT_TRUE(fails_with([] { open_stream({.location = "gst:filesrc location=/nonexistent ! jpegdec"}); },
                           "gives no video"));
    EXPECT_TRUE(fails_with([] { open_stream({.location = "gst:"}); }, "needs a pipeline"));
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

class NetworkStream : public testing::Test {
protected:
    NetworkStream() { setenv("no_proxy", "127.0.0.1", 1); }

    static std::string jpeg(int width, int height, const cv::Scalar& bgr) {
        std::vector<uchar> bytes;
        cv::imencode(".jpg", cv::Mat(height, width, CV_8UC3, bgr), bytes);
        return {bytes.begin(), bytes.end()};
    }

    MjpegServer server{{jpeg(64, 48, {0, 0, 255}), jpeg(96, 32, {255, 0, 0})}};
};

TEST_F(NetworkStream, ResumesAfterAStallAndAfterAHangUp) {
    SourceReader stream(open_stream({.location = server.url("lab:secret@")}));
    EXPECT_EQ(stream.source->info().name, server.url());
    EXPECT_TRUE(stream.source->info().live);
    for (int i = 0; i < 30; ++i) EXPECT_EQ(lit_channels(stream.frame().image, 5, 5), "r");
    for (const auto& [mood, reason] : {std::pair{MjpegServer::Mood::silent, NoFrame::Reason::stalled},
                                       {MjpegServer::Mood::hanging_up, NoFrame::Reason::unplugged}}) {
        server.mood = mood;
        const Seconds silence = stream.wait_for(reason);
        const FrameStamp before = stream.last_stamp;
        server.mood = MjpegServer::Mood::sending;
        const FrameStamp after = stream.frame().stamp;
        EXPECT_TRUE(after.after_outage);
        EXPECT_EQ(after.number, before.number + 1);
        EXPECT_GT(after.lost_before, 0);
        EXPECT_GT(after.time.value() - before.time.value(), 0.9 * silence);
        EXPECT_FALSE(stream.frame().stamp.after_outage);
    }
}

TEST_F(NetworkStream, FollowsAChangeOfSize) {
    SourceReader stream(open_stream({.location = server.url()}));
    EXPECT_EQ(stream.frame().image.format.size, (Size{64, 48}));
    server.showing = 1;
    Image image;
    for (int i = 0; i < 500 && stream.format_changes == 0; ++i) image = stream.frame().image;
    ASSERT_EQ(image.format.size, (Size{96, 32}));
    EXPECT_EQ(lit_channels(image, 95, 31), "b");
}

TEST(Pipeline, FollowsAChangeOfSize) {
    if (!has_gstreamer_plugins()) GTEST_SKIP() << "needs GStreamer's base and good plug-ins";
    SourceReader stream(open_stream(
        {.location =
             "gst:concat name=both videotestsrc num-buffers=2 ! video/x-raw,width=64,height=48 ! both. "
             "videotestsrc num-buffers=2 pattern=blue ! video/x-raw,width=96,height=32 ! both. both."}));
    const auto frames = all_video_frames(stream);
    ASSERT_EQ(frames.size(), 4);
    EXPECT_EQ(frames[1].image.format.size, (Size{64, 48}));
    ASSERT_EQ(frames[2].image.format.size, (Size{96, 32}));
    EXPECT_EQ(lit_channels(frames[2].image, 95, 31), "b");
}

TEST_F(NetworkStream, NamesAnAddressThatGivesNothing) {
    server.mood = MjpegServer::Mood::hanging_up;
    EXPECT_TRUE(
        fails_with([&] { open_stream({.location = server.url()}); }, "No video comes from " + server.url()));
}

}  // namespace
}  // namespace ringscope::test
