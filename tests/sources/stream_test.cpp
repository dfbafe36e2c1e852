#include "core/sources/video/stream.h"

#include <opencv2/imgcodecs.hpp>

#include "tests/sources/camera_server.h"
#include "tests/sources/sample_videos.h"
#include "tests/support/errors.h"

namespace ringscope::test {
namespace {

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

    CameraServer server{{jpeg(64, 48, {0, 0, 255}), jpeg(96, 32, {255, 0, 0})}};
};

TEST_F(NetworkStream, ResumesAfterAStallAndAfterAHangUp) {
    SourceReader stream(open_stream({.location = server.url("lab:secret@")}));
    EXPECT_EQ(stream.source->info().name, server.url());
    EXPECT_TRUE(stream.source->info().live);
    for (int i = 0; i < 30; ++i) EXPECT_EQ(lit_channels(stream.frame().image, 5, 5), "r");
    for (const auto& [mood, reason] : {std::pair{CameraServer::Mood::silent, NoFrame::Reason::stalled},
                                       {CameraServer::Mood::hanging_up, NoFrame::Reason::unplugged}}) {
        server.mood = mood;
        const Seconds silence = stream.wait_for(reason);
        const FrameStamp before = stream.last_stamp;
        server.mood = CameraServer::Mood::sending;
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

TEST_F(NetworkStream, FollowsAChangeOfSizeInsideH264) {
    const TempDir folder;
    CameraServer camera({write_bar_video(folder / "a.h264", "H264", {128, 48}),
                         write_bar_video(folder / "b.h264", "H264", {256, 96})},
                        CameraServer::Framing::bare);
    SourceReader stream(open_stream({.location = camera.url()}));
    EXPECT_TRUE(stream.source->info().live);
    for (const auto& [clip, size] : {std::pair{1, Size{256, 96}}, {0, {128, 48}}}) {
        camera.showing = static_cast<std::size_t>(clip);
        StampedImage frame = stream.frame();
        for (int i = 0; i < 100'000 && frame.image.format.size != size; ++i) frame = stream.frame();
        ASSERT_EQ(frame.image.format.size, size);
        EXPECT_FALSE(frame.stamp.after_outage);
        EXPECT_EQ(lit_channels(frame.image, size.width - 1, size.height - 1), "r");
        EXPECT_EQ(lit_channels(frame.image, 4, 36), "rgb");
    }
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
    server.mood = CameraServer::Mood::hanging_up;
    EXPECT_TRUE(
        fails_with([&] { open_stream({.location = server.url()}); }, "No video comes from " + server.url()));
}

}  // namespace
}  // namespace ringscope::test
