#include <gtest/gtest.h>

#include <cmath>

#include "core/rois/roi_mask.h"
#include "gpu/present/roi_sums.h"
#include "tests/gpu/fixtures.h"

namespace ringscope::test {
namespace {

RoiMask mask_of_box(Vertex from, Vertex to, Size size) {
    return mask_of({"box", RoiShape::rectangle, {{from, to}}}, size);
}

double mean_without_nan(const ImageView& image, const RoiMask& mask) {
    double sum = 0;
    double count = 0;
    for (const PixelRun& run : mask) {
        for (std::size_t i = run.first; i < run.first + run.count; ++i) {
            if (std::isnan(image.grey(i))) continue;
            sum += image.grey(i);
            ++count;
        }
    }
    return sum / count;
}

TEST(Background, IsSubtractedOnSmallFramesWithoutLosingDigits) {
    const Size size{13, 70};  // The region has three pieces.
    const RoiMask region = mask_of_box({2, 1}, {11, 68}, size);
    std::mt19937 random(3);
    for (const gpu::LoopShape shape : loop_shapes) {
        gpu::DevicePipeline pipeline(test_devices(shape));
        pipeline.configure(plain_job({.source = format_of(PixelType::float32, size), .background = region}));
        for (const double level : {60'000.0, -3.0, 3e38}) {
            const double spread = std::abs(level) / 1000;
            Image frame =
                random_image(format_of(PixelType::float32, size), {level - spread, level}, false, random);
            frame.samples<float>()[region[5].first] = NAN;
            const double mean = mean_without_nan(frame.view(), region);
            const ImageView values = process(pipeline, frame).values.value();
            EXPECT_TRUE(std::isnan(values.grey(region[5].first)));
            for (std::size_t i = 0; i < size.pixels(); ++i) {
                if (i == region[5].first) continue;
                ASSERT_NEAR(values.grey(i), frame.view().grey(i) - mean, spread * 1e-3)
                    << level << " at " << i;
            }
        }
        Image blank(format_of(PixelType::float32, size));
        for (const PixelRun& run : region)
            std::ranges::fill(blank.samples<float>().subspan(run.first, run.count), NAN);
        EXPECT_EQ(process(pipeline, blank).measurements.channels[0].statistics.not_finite, size.pixels());
    }
}

TEST(RoiSums, WithMotionComparesOnlyThePixelsThatBothHaveOnSmallFrames) {
    const Image frame = row_of(PixelType::float32, {NAN, 12, 24, 900});
    const Image reference = row_of(PixelType::float32, {700, 10, 20, NAN});
    for (const gpu::LoopShape shape : loop_shapes) {
        const auto devices = test_devices(shape);
        gpu::Device& device = devices->open(devices->infos().at(0));
        const auto on_device = [&](const Image& image) {
            return device.upload_once(image.bytes, gpu::buffer_bytes(image.format));
        };
        const auto means_with = [&](const std::optional<Motion>& motion) {
            gpu::RoiSums sums(device, {{{0, 4}}},
                              {.source = frame.format, .operation = Operation::dff, .motion = motion});
            const gpu::Planes planes{.input = {on_device(frame)}, .reference = on_device(reference)};
            gpu::Readback read;
            gpu::EventLog log;
            sums.start(planes, {}, read, log, log);
            device.compute_queue().finish();
            return sums.decode(read, false).at(0);
        };
        const RoiMeans moved = means_with(Motion{});
        EXPECT_DOUBLE_EQ(moved.result.value(), 0.2);
        EXPECT_DOUBLE_EQ(moved.raw.value(), 312);
        EXPECT_DOUBLE_EQ(means_with(std::nullopt).result.value(), (312 - 730 / 3.0) / (730 / 3.0));
    }
}

}  // namespace
}  // namespace ringscope::test
