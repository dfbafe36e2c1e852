#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>

#include "core/pipeline/projector.h"
#include "gpu/device_pipeline.h"
#include "gpu/routes/standard_job.h"
#include "tests/cli/program.h"

namespace ringscope::test {
namespace {

/// Each pixel's values over time.
using Series = std::vector<double>;

double mean_of_series(const Series& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double sum_of_products(const Series& a, const Series& b) {
    const double mean_a = mean_of_series(a);
    const double mean_b = mean_of_series(b);
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - mean_a) * (b[i] - mean_b);
    return sum;
}

Series where_both_are_numbers(const Series& values, const Series& other) {
    Series kept;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (!std::isnan(values[i]) && !std::isnan(other[i])) kept.push_back(values[i]);
    }
    return kept;
}

double plain_correlation(const std::vector<Series>& pixels, Size size, int pixel) {
    Series found;
    for (int neighbour = 0; neighbour < 9; ++neighbour) {
        const int x = pixel % size.width + neighbour % 3 - 1;
        const int y = pixel / size.width + neighbour / 3 - 1;
        if (neighbour == 4 || x < 0 || y < 0 || x >= size.width || y >= size.height) continue;
        const Series a = where_both_are_numbers(pixels[pixel], pixels[y * size.width + x]);
        const Series b = where_both_are_numbers(pixels[y * size.width + x], pixels[pixel]);
        const double r = sum_of_products(a, b) / std::sqrt(sum_of_products(a, a) * sum_of_products(b, b));
        if (std::isfinite(r)) found.push_back(r);
    }
    return mean_of_series(found);
}

/// In doubles and in two passes.
double plain_projection(ProjectionKind kind, const std::vector<Series>& pixels, Size size, int pixel) {
    const Series values = where_both_are_numbers(pixels[pixel], pixels[pixel]);
    if (values.empty()) return NAN;
    switch (kind) {
        case ProjectionKind::max: return std::ranges::max(values);
        case ProjectionKind::std:
            return std::sqrt(sum_of_products(values, values) / static_cast<double>(values.size() - 1));
        case ProjectionKind::correlation: return plain_correlation(pixels, size, pixel);
        default: return mean_of_series(values);
    }
}

class ProjectionsOnDevice : public ::testing::TestWithParam<gpu::LoopShape> {
protected:
    void start(const Recipe& recipe) {
        pipeline.configure(
            {.recipe = recipe, .transfer = {"0", Strategy::copy, Strategy::copy, CropCopy::pack}});
        forget();
    }

    void forget() { results = inputs = {}; }

    void add(const Image& frame) {
        pipeline.submit(gpu::fill_slot(*pipeline.slots(), frame),
                        {.values = true, .projectors = {projector}});
        const FrameResult result = pipeline.wait_for_result();
        results.resize(frame.format.size.pixels());
        inputs.resize(results.size());
        for (std::size_t i = 0; i < results.size(); ++i) {
            results[i].push_back(static_cast<float>(result.values->grey(i)));
            inputs[i].push_back(static_cast<float>(frame.view().grey(i)));
        }
    }

    /// `largest` bounds the magnitude of the values.
    void expect_plain_projections(double largest) const {
        const Projections found = projector->download();
        ASSERT_EQ(found.frames, std::ssize(results.at(0)));
        for (std::size_t index = 0; index < projection_names.size(); ++index) {
            const auto kind = static_cast<ProjectionKind>(index);
            const ImageView image = found.of(kind).view();
            for (int pixel = 0; pixel < std::ssize(results); ++pixel) {
                const double wanted = plain_projection(
                    kind, kind == ProjectionKind::input_mean ? inputs : results, image.format.size, pixel);
                const double value = image.grey(pixel);
                const bool is_mean = kind == ProjectionKind::mean || kind == ProjectionKind::input_mean;
                const double tolerance = is_mean ? 1e-7 * largest : 1e-6 * std::max(1.0, std::abs(wanted));
                const bool is_near = std::isfinite(wanted) && std::abs(value - wanted) <= tolerance;
                ASSERT_TRUE(is_near || value == wanted || (std::isnan(value) && std::isnan(wanted)))
                    << name_of(kind) << " of pixel " << pixel << " is " << value << ", not " << wanted;
            }
        }
    }

    static Image floats(Size size, const std::function<double(int)>& value) {
        Image image(FrameFormat{size, PixelFormat::full(PixelType::float32)});
        int pixel = 0;
        for (float& sample : image.samples<float>()) sample = static_cast<float>(value(pixel++));
        return image;
    }

    static std::shared_ptr<gpu::DeviceSet> devices() {
        use_test_cache();
        return std::make_shared<gpu::DeviceSet>(
            nullptr, gpu::DeviceTraits{GetParam(), GetParam() == gpu::LoopShape::cpu});
    }

    gpu::DevicePipeline pipeline{devices()};
    std::shared_ptr<Projector> projector = std::make_shared<Projector>(true);
    std::vector<Series> results;
    std::vector<Series> inputs;
    std::mt19937 random{1};
};

TEST_P(ProjectionsOnDevice, SkipNanPairByPairOnSmallFrames) {
    for (const Size size : {Size{19, 5}, Size{1, 9}, Size{9, 1}}) {
        start({.source = {size, PixelFormat::full(PixelType::float32)}});
        for (int frame = 0; frame < 14; ++frame) {
            const auto shared = static_cast<double>(random() % 50);
            add(floats(size, [&](int pixel) -> double {
                if (pixel == 7) return 3;
                if (pixel == 30 || (pixel == 45 && frame != 5)) return NAN;
                if (pixel == 70 && frame == 3) return HUGE_VAL;
                if (pixel % size.width > 12 + frame % 7 || (pixel < 20 && random() % 5 == 0)) return NAN;
                return shared + static_cast<double>(random() % 1000) / 16 - 90;
            }));
        }
        expect_plain_projections(100);
    }
}

TEST_P(ProjectionsOnDevice, AreOfTheResultForEveryPixelType) {
    for (const PixelType type : {PixelType::mono16, PixelType::int16, PixelType::rgb8}) {
        const FrameFormat format{{13, 3}, PixelFormat::full(type)};
        start({.source = format, .operation = Operation::diff});
        for (int number = 0; number < 6; ++number) {
            Image frame(format);
            for (std::byte& byte : frame.bytes) byte = static_cast<std::byte>(random());
            add(frame);
        }
        expect_plain_projections(65536);
    }
}

TEST_P(ProjectionsOnDevice, LoseNoDigitsOnALongBrightMovie) {
    start({.source = {{3, 2}, PixelFormat::full(PixelType::float32)}});
    for (int frame = 0; frame < 4000; ++frame) {
        const auto shared = static_cast<double>(random() % 2);
        add(floats({3, 2}, [&](int pixel) -> double {
            if (pixel == 1 && frame % 3 == 0) return NAN;
            return pixel == 5 && frame == 0 ? 0 : 65000 + shared + static_cast<double>(random() % 2);
        }));
    }
    expect_plain_projections(65536);
}

TEST_P(ProjectionsOnDevice, RestartForOneOwnerAloneOnSmallFrames) {
    const Size size{5, 3};
    const auto frame = [&] {
        return floats(size,
                      [&](int) { return random() % 4 == 0 ? NAN : static_cast<double>(random() % 99); });
    };
    start({.source = {size, PixelFormat::full(PixelType::float32)}});
    const auto other = std::make_shared<Projector>(false);
    for (int i = 0; i < 3; ++i) {
        pipeline.submit(gpu::fill_slot(*pipeline.slots(), frame()), {.projectors = {projector, other}});
        pipeline.wait_for_result();
    }
    projector->restart();
    EXPECT_TRUE(projector->download().channels.empty());
    for (int i = 0; i < 8; ++i) add(frame());
    expect_plain_projections(100);
    EXPECT_EQ(other->download().frames, 3);
    EXPECT_TRUE(other->download().of(ProjectionKind::correlation).bytes.empty());
}

INSTANTIATE_TEST_SUITE_P(Shapes, ProjectionsOnDevice,
                         ::testing::Values(gpu::LoopShape::gpu, gpu::LoopShape::cpu));

}  // namespace
}  // namespace ringscope::test
