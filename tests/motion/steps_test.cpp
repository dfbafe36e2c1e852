// The steps on the device, in both loop shapes.

#include <gtest/gtest.h>

#include <map>

#include "gpu/device_pipeline.h"
#include "gpu/routes/standard_job.h"
#include "gpu/self_check_motion.h"
#include "tests/motion/scenes.h"

namespace ringscope::test {
namespace {

constexpr Size usual_size{131, 101};

struct Moved {
    Shift shift;
    Image values;
};

class MotionSteps : public ::testing::TestWithParam<gpu::LoopShape> {
protected:
    static std::shared_ptr<gpu::DeviceSet> devices() {
        // Never destroyed: a driver may be unloaded before static objects are.
        static auto* const sets = new std::map<gpu::LoopShape, std::shared_ptr<gpu::DeviceSet>>;
        std::shared_ptr<gpu::DeviceSet>& set = (*sets)[GetParam()];
        if (!set) set = std::make_shared<gpu::DeviceSet>(nullptr, gpu::DeviceTraits{GetParam()});
        return set;
    }

    static Recipe onto(const Image& image, int max_shift_px = 20) {
        return {.source = image.format,
                .motion = Motion{max_shift_px, 0, std::make_shared<const Image>(image)}};
    }
    static Recipe onto_first(int frames) {
        return {.source = filled(usual_size, 0).format, .motion = Motion{.template_frames = frames}};
    }

    void start(const Recipe& recipe) {
        const Range range{0, 1};
        pipeline.configure(
            {.recipe = recipe,
             .display = {.range_mode = RangeMode::fixed, .range = range, .histogram_range = range},
             .transfer = transfer});
    }

    Moved run(const Image& frame) {
        pipeline.submit(gpu::fill_slot(*pipeline.slots(), frame), {.values = true});
        const FrameResult result = pipeline.wait_for_result();
        return {result.measurements.shift.value(), Image(result.values.value())};
    }

    const TransferSettings transfer{"0", Strategy::copy, Strategy::copy, CropCopy::pack};
    gpu::DevicePipeline pipeline{devices()};
};

/// The plain twin of kernels/warp.cl.
double catmull_rom_at(const Image& image, double x, double y) {
    const Size size = image.format.size;
    if (x < 0 || y < 0 || x > size.width - 1 || y > size.height - 1) return NAN;
    const auto weight = [](double offset) {
        const double d = std::abs(offset);
        return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : ((-0.5 * d + 2.5) * d - 4) * d + 2;
    };
    const float* const values = image.view().samples<float>().data();
    double sum = 0;
    for (int row = static_cast<int>(y) - 1; row <= static_cast<int>(y) + 2; ++row) {
        for (int column = static_cast<int>(x) - 1; column <= static_cast<int>(x) + 2; ++column) {
            const int pixel =
                std::clamp(row, 0, size.height - 1) * size.width + std::clamp(column, 0, size.width - 1);
            sum += weight(column - x) * weight(row - y) * values[pixel];
        }
    }
    return sum;
}

/// Whether `values` are the means of `bin` x `bin` pixels of `frame`, moved back by (dx, dy).
::testing::AssertionResult is_moved(const Image& values, const Image& frame, double dx, double dy,
                                    int bin = 1) {
    const Size size = values.format.size;
    for (int i = 0; i < size.width * size.height; ++i) {
        double wanted = 0;
        for (int k = 0; k < bin * bin; ++k) {
            const Point at{i % size.width * bin + k % bin, i / size.width * bin + k / bin};
            wanted += catmull_rom_at(frame, at.x + dx, at.y + dy) / (bin * bin);
        }
        const double found = values.view().grey(i);
        if (std::isnan(wanted) ? !std::isnan(found) : !(std::abs(found - wanted) < 1e-3))
            return ::testing::AssertionFailure() << "pixel " << i << " is " << found << ", not " << wanted;
    }
    return ::testing::AssertionSuccess();
}

double mean_magnitude(const Image& image) {
    double sum = 0;
    double count = 0;
    for (const float value : image.view().samples<float>()) {
        sum += std::isnan(value) ? 0 : std::abs(value);
        count += std::isnan(value) ? 0 : 1;
    }
    return sum / count;
}

TEST_P(MotionSteps, FindsKnownShiftsAndMovesBackLikeItsTwin) {
    start(onto(spots(usual_size)));
    for (const auto& [dx, dy] :
         {std::pair{0.3, -0.5}, {-7.75, 2.0}, {2.1, 13.4}, {-18.6, -17.2}, {19.4, 6.0}}) {
        SCOPED_TRACE(::testing::Message() << dx << ", " << dy);
        const Image frame = spots(usual_size, dx, dy);
        const auto [shift, values] = run(frame);
        EXPECT_LT(std::hypot(shift.dx - dx, shift.dy - dy), 0.05);
        EXPECT_GT(shift.score.value_or(0), 0.8);
        EXPECT_FALSE(shift.at_limit);
        EXPECT_TRUE(is_moved(values, frame, shift.dx, shift.dy));
    }
}

TEST_P(MotionSteps, LeavesAFrameThatHasNotMovedExactlyAsItIs) {
    start(onto(spots(usual_size)));
    const auto [shift, values] = run(spots(usual_size));
    EXPECT_EQ(std::pair(shift.dx, shift.dy), std::pair(0.0, 0.0));
    EXPECT_NEAR(shift.score.value_or(0), 1, 1e-4);
    EXPECT_EQ(values.bytes, spots(usual_size).bytes);
}

TEST_P(MotionSteps, ClampsAndFlagsEachAxisAtTheLimit) {
    start(onto(spots(usual_size), 3));
    const Image frame = spots(usual_size, -9.5, 1.5);
    const auto [shift, values] = run(frame);
    EXPECT_TRUE(shift.at_limit);
    EXPECT_EQ(shift.dx, -3);
    EXPECT_NEAR(shift.dy, 1.5, 0.05);
    EXPECT_TRUE(is_moved(values, frame, shift.dx, shift.dy));
    EXPECT_FALSE(run(spots(usual_size, 2.8, -2.8)).shift.at_limit);
}

TEST_P(MotionSteps, GivesNoScoreToFramesWithNothingToMatchAndKeepsThemOutOfTheTemplate) {
    start(onto_first(6));
    for (const float value : {NAN, 1234.567F}) EXPECT_EQ(run(filled(usual_size, value)).shift, Shift{});
    EXPECT_EQ(run(spots(usual_size)).shift, (Shift{0, 0, 1}));
    for (const float value : {0.0F, INFINITY, NAN}) EXPECT_EQ(run(filled(usual_size, value)).shift, Shift{});
    EXPECT_EQ(pipeline.download_template().bytes, spots(usual_size).bytes);
    const Image noise = gpu::noise_frame(filled(usual_size, 0).format, 1);
    start(onto(gpu::noise_frame(noise.format, 2)));
    const auto [shift, values] = run(noise);
    EXPECT_EQ(shift, Shift{});
    EXPECT_EQ(values.bytes, noise.bytes);
    start(onto(filled(usual_size, 5)));
    EXPECT_EQ(run(spots(usual_size)).shift, Shift{});
}

TEST_P(MotionSteps, MatchesAroundPixelsThatAreNoNumbers) {
    start(onto(spots(usual_size)));
    Image frame = spots(usual_size, 4.4, -3.3);
    const std::span<float> values = frame.samples<float>();
    for (std::size_t i = 0; i < values.size(); i += 97) values[i] = i % 2 == 0 ? NAN : INFINITY;
    std::ranges::fill(values.first(std::size_t{10} * usual_size.width), NAN);
    const Shift shift = run(frame).shift;
    EXPECT_LT(std::hypot(shift.dx - 4.4, shift.dy + 3.3), 0.1);
}

TEST_P(MotionSteps, BinsAfterMovingAndMovesSpeckleByWholePixels) {
    Recipe recipe = onto(spots(usual_size));
    recipe.bin = 3;
    start(recipe);
    const Image frame = spots(usual_size, 4.4, -2.7);
    const auto [shift, values] = run(frame);
    EXPECT_NEAR(shift.dx, 4.4, 0.05);
    EXPECT_TRUE(is_moved(values, frame, shift.dx, shift.dy, 3));

    recipe.bin = 1;
    recipe.operation = Operation::speckle_time;
    recipe.window = 2;
    start(recipe);
    pipeline.submit(gpu::fill_slot(*pipeline.slots(), frame), {.probes = {{60, 50}}});
    EXPECT_EQ(pipeline.wait_for_result().measurements.probes.at(0).raw,
              frame.view().grey(47 * usual_size.width + 64));
}

TEST_P(MotionSteps, MovesAReferenceImageOntoTheTemplate) {
    for (Recipe recipe : {onto_first(2), onto(spots(usual_size))}) {
        recipe.bin = 2;
        recipe.offset = 20;
        recipe.operation = Operation::subtract;
        recipe.reference = {Reference::Kind::image, 1,
                            std::make_shared<const Image>(spots(usual_size, -5.5, 3))};
        start(recipe);
        for (const double dx : {0.0, 2.5, -1.25})
            EXPECT_LT(mean_magnitude(run(spots(usual_size, dx, 0)).values), 0.3);
    }
}

TEST_P(MotionSteps, PassesTheSelfCheck) {
    EXPECT_NO_THROW(gpu::check_motion(pipeline, transfer));
}

TEST_P(MotionSteps, RunsOnSmallFramesOfAnyShape) {
    for (const Size size : {Size{1, 1}, Size{3, 40}, Size{40, 7}, Size{13, 9}, Size{37, 34}}) {
        start({.source = filled(size, 0).format, .motion = Motion{.max_shift_px = 2, .template_frames = 1}});
        EXPECT_EQ(run(spots(size)).values.bytes, spots(size).bytes);
        const Image frame = spots(size, 1.5, -0.75);
        const auto [shift, values] = run(frame);
        EXPECT_TRUE(is_moved(values, frame, shift.dx, shift.dy)) << size.width;
        if (size.width == 37) {
            EXPECT_LT(std::hypot(shift.dx - 1.5, shift.dy + 0.75), 0.15);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Shapes, MotionSteps, ::testing::Values(gpu::LoopShape::gpu, gpu::LoopShape::cpu));

}  // namespace
}  // namespace ringscope::test
