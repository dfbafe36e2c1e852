#include <gtest/gtest.h>

#include <cmath>
#include <thread>

#include "core/sources/demo/demo_source.h"
#include "tests/sources/source_reader.h"
#include "tests/support/errors.h"

namespace ringscope::test {
namespace {

SourceReader unpaced_demo(std::string_view location, Size size, std::optional<PixelFormat> format = {}) {
    return SourceReader(
        open_demo({.location = std::string(location), .size = size, .format = format, .fps = 0}));
}

Image demo_frame(SourceReader& demo, std::int64_t number) {
    demo.source->seek(number);
    return demo.frame().image;
}

TEST(Demo, DefaultsToALiveTwelveBitCamera) {
    const auto demo = open_demo({});
    EXPECT_EQ(demo->info().format, (FrameFormat{{1024, 768}, {PixelType::mono16, 12}}));
    EXPECT_EQ(demo->info().fps, 30);
    EXPECT_TRUE(demo->info().live);
    EXPECT_FALSE(demo->info().seekable);
}

TEST(Demo, RefusesNonsense) {
    EXPECT_TRUE(fails_with([] { open_demo({.location = "demo:cats"}); }, "demo:speckle"));
    EXPECT_TRUE(fails_with([] { open_demo({.size = Size{0, 5}}); }, "no pixels"));
    EXPECT_TRUE(fails_with([] { open_demo({.size = Size{100'000, 100'000}}); }, "limit"));
    EXPECT_TRUE(fails_with([] { open_demo({.fps = -1}); }, "frames a second"));
}

TEST(Demo, EverySceneSizeAndFormatIsRepeatableInRangeAndNeverStill) {
    for (const DemoListing& scene : demo_listings) {
        for (const Size size : {Size{1, 1}, Size{131, 7}, Size{1, 300}, Size{2049, 1}}) {
            for (const auto& format : pixel_formats) {
                SCOPED_TRACE(testing::Message() << scene.location << " " << size.width << " " << format.name);
                SourceReader played = unpaced_demo(scene.location, size, format.value);
                const Range range = format.value.sensor_range().value_or(Range{0, 1});
                Image last;
                for (int n = 0; n <= 40; ++n) {
                    Image image = played.frame().image;
                    ASSERT_NE(image.bytes, last.bytes);
                    last = std::move(image);
                }
                for (std::size_t i = 0; i < size.pixels(); ++i) {
                    ASSERT_TRUE(last.view().grey(i) >= range.lo && last.view().grey(i) <= range.hi);
                }
                demo_frame(played, 4'000'000'000);
                ASSERT_EQ(demo_frame(played, 40).bytes, last.bytes);
            }
        }
    }
}

TEST(Demo, PacedItShowsTheSameFramesAndCountsThoseMissed) {
    SourceReader paced(open_demo({.size = Size{40, 30}, .fps = 1000}));
    paced.frame();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    const StampedImage late = paced.frame();
    EXPECT_EQ(late.stamp.number, 1);
    EXPECT_GE(late.stamp.lost_before, 49);
    EXPECT_EQ(late.stamp.camera_number, late.stamp.lost_before + 1);
    EXPECT_DOUBLE_EQ(late.stamp.time.value().count(), static_cast<double>(late.stamp.lost_before + 1) / 1000);
    SourceReader file = unpaced_demo("demo", {40, 30});
    EXPECT_EQ(late.image.bytes, demo_frame(file, late.stamp.lost_before + 1).bytes);
}

TEST(Demo, ASlowOneReturnsBetweenFrames) {
    SourceReader slow(open_demo({.size = Size{4, 4}, .fps = 1e-12}));
    slow.frame();
    EXPECT_TRUE(std::holds_alternative<NoFrame>(slow.read()));
}

TEST(Demo, CellsRestDuringTheBaselineAndThenFlash) {
    SourceReader demo = unpaced_demo("demo:cells", {320, 240});
    const Image rest = demo_frame(demo, 0);
    const auto flashing_pixels = [&](std::int64_t number) {
        const Image image = demo_frame(demo, number);
        int count = 0;
        for (std::size_t i = 0; i < image.format.size.pixels(); ++i)
            count += image.view().grey(i) > 2.5 * rest.view().grey(i) ? 1 : 0;
        return count;
    };
    EXPECT_LT(flashing_pixels(27), 10);
    EXPECT_GT(flashing_pixels(32), 100);
}

TEST(Demo, VesselsBlurTheSpeckleInSpaceAndTime) {
    constexpr Size size{512, 384};
    constexpr int frames = 25;
    SourceReader demo = unpaced_demo("demo:speckle", size);
    std::vector<double> sums(size.pixels());
    std::vector<double> squares(size.pixels());
    Image image;
    for (int n = 0; n < frames; ++n) {
        image = demo.frame().image;
        for (std::size_t i = 0; i < sums.size(); ++i) {
            sums[i] += image.view().grey(i);
            squares[i] += std::pow(image.view().grey(i), 2);
        }
    }
    std::array<double, 2> roughness{};  // Of tissue and of vessels, as temporal contrast tells them apart.
    std::array<int, 2> pixels{};
    for (std::size_t i = 1; i < sums.size(); ++i) {
        const std::size_t vessel = std::sqrt(squares[i] * frames / (sums[i] * sums[i]) - 1) < 0.12 ? 1 : 0;
        roughness.at(vessel) += std::abs(image.view().grey(i) - image.view().grey(i - 1)) * frames / sums[i];
        ++pixels.at(vessel);
    }
    EXPECT_GT(pixels[1], pixels[0] / 50);
    EXPECT_LT(pixels[1], pixels[0] / 2);
    EXPECT_LT(2 * roughness[1] / pixels[1], roughness[0] / pixels[0]);
}

TEST(Demo, FocusSaturatesAFewPixelsWhenSharp) {
    SourceReader demo = unpaced_demo("demo:focus", {400, 300});
    const auto saturated = [&](std::int64_t number) {
        Image image = demo_frame(demo, number);
        const auto samples = image.samples<std::uint16_t>();
        return std::count(samples.begin(), samples.end(), 4095);
    };
    EXPECT_GT(saturated(0), 10);
    EXPECT_LT(saturated(0), 1000);
    EXPECT_EQ(saturated(120), 0);
}

}  // namespace
}  // namespace ringscope::test
