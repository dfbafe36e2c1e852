// Merge, ratio and regress against the one-channel reference, which is given each channel as a frame.

#include <cmath>
#include <deque>
#include <map>
#include <numeric>

#include "gpu/routes/standard_job.h"
#include "tests/gpu/fixtures.h"

namespace ringscope::test {
namespace {

class Channels : public ::testing::TestWithParam<gpu::LoopShape> {};
INSTANTIATE_TEST_SUITE_P(Shapes, Channels, ::testing::ValuesIn(loop_shapes), [](const auto& shape) {
    return shape.param == gpu::LoopShape::gpu ? "Gpu" : "Cpu";
});

struct SetLayout {
    Size frame;
    std::vector<Rect> areas;
    std::optional<Rect> crop;
};

/// The first is read where it lies. The second has its channels swapped, and no row of it is aligned.
std::vector<SetLayout> two_channel_layouts() {
    return {{{32, 32}, {{0, 0, 32, 16}, {0, 16, 32, 16}}, std::nullopt},
            {{46, 9}, {{23, 0, 23, 9}, {0, 0, 23, 9}}, Rect{1, 2, 21, 6}}};
}

Job job_on_sets(const SetLayout& layout, PixelType type, Combination combination, Recipe recipe) {
    recipe.source = format_of(type, layout.frame);
    recipe.crop = layout.crop;
    recipe.channel_areas = layout.areas;
    recipe.combination = combination;
    Job job = plain_job(recipe);
    job.masks = {{{1, 7}, {12, 9}}, {{20, 5}}};
    for (const char* name : {"green", "fire", "cyan", "grey"})
        job.merged_colours.push_back(load_colour_map(name));
    return job;
}

/// The recipe for a source that delivers this channel alone.
Recipe recipe_alone(const Recipe& set, std::size_t channel) {
    Recipe alone = set;
    alone.source.size = set.channel_areas[channel].size();
    alone.channel_areas.clear();
    alone.channel_offsets.clear();
    if (!set.channel_offsets.empty()) alone.offset = set.channel_offsets[channel];
    for (SharedImage* image : {&alone.dark, &alone.flat, &alone.reference.image}) {
        if (*image)
            *image = std::make_shared<const Image>(cropped((*image)->view(), set.channel_areas[channel]));
    }
    return alone;
}

std::vector<Image> random_sets(const FrameFormat& format, int count) {
    std::mt19937 random(14);
    std::vector<Image> sets;
    sets.reserve(count);
    for (int i = 0; i < count; ++i) sets.push_back(random_image(format, {100, 250}, false, random));
    return sets;
}

SharedImage random_set_image(Size size, Range range) {
    std::mt19937 random(size.width);
    return std::make_shared<const Image>(
        random_image(format_of(PixelType::mono16, size), range, false, random));
}

void expect_merge_of_single_channels(gpu::LoopShape shape, const Job& job) {
    const std::vector<Rect>& areas = job.recipe.channel_areas;
    gpu::DevicePipeline merge(test_devices(shape));
    merge.configure(job);
    std::deque<gpu::DevicePipeline> singles;
    std::vector<ReferenceRun> references;
    for (std::size_t channel = 0; channel < areas.size(); ++channel) {
        Job alone = job;
        alone.recipe = recipe_alone(job.recipe, channel);
        alone.colours = job.merged_colours[channel];
        singles.emplace_back(test_devices(shape)).configure(alone);
        references.emplace_back(alone.recipe);
    }
    for (const Image& set : random_sets(job.recipe.source, 4)) {
        const FrameResult result = process(merge, set, {{3, 1}});
        const Measurements& merged = result.measurements;
        std::vector<int> sum(result.rendered->bytes.size());
        for (std::size_t channel = 0; channel < areas.size(); ++channel) {
            const Image frame = cropped(set.view(), areas[channel]);
            const Values expected = references[channel].push(frame);
            ASSERT_TRUE(values_match(channels_in(*result.values, merged).at(channel), expected,
                                     references[channel].tolerance()));
            const FrameResult alone = process(singles[channel], frame, {{3, 1}});
            EXPECT_EQ(merged.channels.at(channel), alone.measurements.channels.front());
            EXPECT_EQ(merged.merged.at(channel).range, alone.measurements.range);
            EXPECT_EQ(merged.rois.at(areas.size() + channel), alone.measurements.rois.at(1));
            EXPECT_EQ(merged.probes.at(0).channels.at(channel), alone.measurements.probes.at(0).result[0]);
            if (job.display.hidden_channels.contains(static_cast<int>(channel))) continue;
            for (std::size_t i = 0; i < sum.size(); ++i)
                sum[i] = std::min(255, sum[i] + alone.rendered->samples<std::uint8_t>()[i]);
        }
        EXPECT_TRUE(std::ranges::equal(sum, result.rendered->samples<std::uint8_t>()));
    }
}

TEST_P(Channels, AMergeIsItsChannelsAddedOnSmallFrames) {
    const SetLayout three{{19, 21}, {{0, 0, 19, 7}, {0, 7, 19, 7}, {0, 14, 19, 7}}, std::nullopt};
    const SetLayout halves = two_channel_layouts().back();
    const gpu::LoopShape shape = GetParam();
    Job lagged = job_on_sets(three, PixelType::mono16, Combination::merge,
                             {.operation = Operation::diff, .reference = {Reference::Kind::lag, 2}});
    expect_merge_of_single_channels(shape, lagged);
    lagged.display.hidden_channels = {1};
    lagged.recipe.reference = {Reference::Kind::image, 1, random_set_image(three.frame, {0, 300})};
    expect_merge_of_single_channels(shape, lagged);
    expect_merge_of_single_channels(shape, job_on_sets(halves, PixelType::mono16, Combination::merge,
                                                       {.dark = random_set_image(halves.frame, {0, 30}),
                                                        .flat = random_set_image(halves.frame, {300, 900}),
                                                        .bin = 2,
                                                        .operation = Operation::dff,
                                                        .reference = {Reference::Kind::first, 2}}));
}

/// Each channel as it is when the two are combined.
class ChannelInputs {
public:
    explicit ChannelInputs(const Recipe& set) : areas_(set.channel_areas) {
        for (std::size_t channel = 0; channel < 2; ++channel) {
            Recipe alone = recipe_alone(set, channel);
            alone.operation = Operation::none;
            runs_.emplace_back(alone);
        }
    }
    std::array<Values, 2> push(const Image& set) {
        return {runs_[0].push(cropped(set.view(), areas_[0])), runs_[1].push(cropped(set.view(), areas_[1]))};
    }
    double mean(std::size_t channel, const RoiMask& mask) const {
        return runs_[channel].roi_means(mask).raw.value();
    }

private:
    std::vector<Rect> areas_;
    std::vector<ReferenceRun> runs_;
};

Image plain_ratio(const std::array<Values, 2>& both, double floor) {
    Image ratio(format_of(PixelType::float32, both[0].size));
    for (std::size_t i = 0; i < both[0].samples.size(); ++i)
        ratio.samples<float>()[i] =
            both[1].samples[i] > floor ? static_cast<float>(both[0].samples[i] / both[1].samples[i]) : NAN;
    return ratio;
}

void expect_operation_on_ratio(gpu::LoopShape shape, const Job& job) {
    const Recipe& recipe = job.recipe;
    gpu::DevicePipeline pipeline(test_devices(shape));
    pipeline.configure(job);
    ChannelInputs inputs(recipe);
    ReferenceRun operation(
        {.source = recipe.result_format(), .operation = recipe.operation, .reference = recipe.reference});
    std::optional<double> before;
    for (const Image& set : random_sets(recipe.source, 4)) {
        const FrameResult result = process(pipeline, set, {{3, 0}});
        const std::array<Values, 2> both = inputs.push(set);
        const Values expected = operation.push(plain_ratio(both, recipe.ratio_floor));
        ASSERT_TRUE(values_match(*result.values, expected, operation.tolerance()));
        EXPECT_TRUE(picture_matches(result, job));
        EXPECT_NEAR(result.measurements.probes.at(0).channels.at(1), both[1].samples[3], 1e-3);

        const double now = inputs.mean(0, job.masks[0]) / inputs.mean(1, job.masks[0]);
        const double earlier = std::exchange(before, now).value_or(now);
        const RoiMeans& found = result.measurements.rois.at(0);
        EXPECT_NEAR(found.raw.value(), now, 1e-6);
        const std::map<Operation, double> traces{
            {Operation::none, now},
            {Operation::subtract, now - earlier},
            {Operation::dff, now / earlier - 1},
            {Operation::diff, operation.roi_means(job.masks[0]).result.value()}};
        EXPECT_NEAR(found.result.value(), traces.at(recipe.operation), 1e-5);
    }
}

TEST_P(Channels, TheOperationActsOnTheRatioOnSmallFrames) {
    const gpu::LoopShape shape = GetParam();
    for (const SetLayout& layout : two_channel_layouts()) {
        for (const Operation operation :
             {Operation::none, Operation::diff, Operation::subtract, Operation::dff}) {
            SCOPED_TRACE(name_of(operation));
            expect_operation_on_ratio(
                shape,
                job_on_sets(layout, layout.crop ? PixelType::mono8 : PixelType::mono16, Combination::ratio,
                            {.average = layout.crop ? 2 : 1,
                             .operation = operation,
                             .channel_offsets = {10, 90},
                             .ratio_floor = 40}));
        }
    }
}

/// The result for the last of `frames`, with the baseline over the first `count`.
Values plain_regression(const std::vector<std::array<Values, 2>>& frames, std::size_t count) {
    Values result = frames.back()[0];
    for (std::size_t i = 0; i < result.samples.size(); ++i) {
        const auto change = [&](std::size_t frame, std::size_t channel) {
            double sum = 0;
            for (std::size_t early = 0; early < count; ++early) sum += frames[early][channel].samples[i];
            return frames[frame][channel].samples[i] / (sum / static_cast<double>(count)) - 1;
        };
        double ab = 0;
        double bb = 0;
        for (std::size_t frame = 0; frame < count; ++frame) {
            ab += change(frame, 0) * change(frame, 1);
            bb += change(frame, 1) * change(frame, 1);
        }
        result.samples[i] =
            change(frames.size() - 1, 0) - (bb == 0 ? 0 : ab / bb) * change(frames.size() - 1, 1);
    }
    return result;
}

TEST_P(Channels, ARegressionIsFittedToTheBaselineAndComesBackWithItOnSmallFrames) {
    constexpr int count = 5;
    const gpu::LoopShape shape = GetParam();
    for (const SetLayout& layout : two_channel_layouts()) {
        const Job job = job_on_sets(
            layout, PixelType::mono16, Combination::regress,
            {.offset = 20, .operation = Operation::dff, .reference = {Reference::Kind::first, count}});
        std::vector<Image> sets = random_sets(job.recipe.source, count + 2);
        // One pixel of the second channel rests throughout the baseline, so that its slope is 0.
        const Rect second = job.recipe.cropped_area(1);
        for (int i = 0; i < count; ++i)
            sets[i].samples<std::uint16_t>()[second.y * layout.frame.width + second.x] = 177;

        gpu::DevicePipeline pipeline(test_devices(shape));
        pipeline.configure(job);
        ChannelInputs inputs(job.recipe);
        std::vector<std::array<Values, 2>> frames;
        Values expected;
        for (const Image& set : sets) {
            frames.push_back(inputs.push(set));
            expected = plain_regression(frames, std::min<std::size_t>(frames.size(), count));
            const FrameResult result = process(pipeline, set);
            ASSERT_TRUE(values_match(*result.values, expected, 1e-5));
            const std::optional<double> trace = result.measurements.rois.at(1).result;
            ASSERT_EQ(trace.has_value(), frames.size() >= count);
            const double mean = std::accumulate(&expected.samples[20], &expected.samples[25], 0.0) / 5;
            EXPECT_NEAR(trace.value_or(mean), mean, 1e-5);
        }
        const Image saved = pipeline.download_baseline();
        gpu::DevicePipeline replay(test_devices(shape));
        replay.configure(job);
        replay.upload_baseline(saved.view());
        EXPECT_TRUE(values_match(*process(replay, sets.back()).values, expected, 1e-5));
    }
}

TEST_P(Channels, ARatioCountsAndMarksSaturationInBothChannelsAndDimsByTheirSumOnSmallFrames) {
    const gpu::LoopShape shape = GetParam();
    for (const SetLayout& layout : two_channel_layouts()) {
        Job job = job_on_sets(layout, PixelType::mono16, Combination::ratio, {});
        job.display = {
            .range_mode = RangeMode::fixed, .range = {0, 1e-3}, .mark_saturated = true, .saturation = 1000};
        Image set(job.recipe.source);
        std::ranges::fill(set.samples<std::uint16_t>(), 500);
        const auto sample = [&](int channel, int x) -> std::uint16_t& {
            const Rect area = job.recipe.cropped_area(channel);
            return set.samples<std::uint16_t>()[area.y * layout.frame.width + area.x + x];
        };
        if (layout.crop) set.samples<std::uint16_t>()[0] = 1000;
        sample(0, 1) = sample(1, 2) = 1000;
        sample(0, 5) = 100;
        sample(1, 5) = 200;
        gpu::DevicePipeline pipeline(test_devices(shape));
        pipeline.configure(job);
        const auto red_at = [](const FrameResult& result, std::size_t x) {
            return int{result.rendered->samples<std::uint8_t>()[3 * x]};
        };
        const FrameResult marked = process(pipeline, set);
        EXPECT_EQ(marked.measurements.channels.at(0).statistics.saturated, 2U);
        EXPECT_EQ(std::vector({red_at(marked, 0), red_at(marked, 1), red_at(marked, 2), red_at(marked, 5)}),
                  std::vector({255, 0, 0, 255}));
        EXPECT_TRUE(process(pipeline, set).measurements.repeated);
        sample(1, 7) = 501;
        EXPECT_FALSE(process(pipeline, set).measurements.repeated);

        job.display.ratio_brightness = true;
        pipeline.configure(job);
        const FrameResult dimmed = pipeline.redraw({true, true}).value();
        EXPECT_NEAR(red_at(dimmed, 0), 255.0 * 1000 / 1500, 1);
        EXPECT_NEAR(red_at(dimmed, 5), 255.0 * 300 / 1500, 1);
    }
}

TEST_P(Channels, ASwitchOfStrategyChangesNoPixel) {
    const gpu::LoopShape shape = GetParam();
    for (const Combination combination : {Combination::merge, Combination::ratio}) {
        Job job = job_on_sets(two_channel_layouts().front(), PixelType::mono16, combination,
                              {.operation = Operation::diff, .reference = {Reference::Kind::lag, 3}});
        gpu::DevicePipeline steady(test_devices(shape));
        gpu::DevicePipeline switched(test_devices(shape));
        steady.configure(job);
        const std::vector<Strategy> uploads = host_strategies();
        std::size_t turn = 0;
        for (const Image& set : random_sets(job.recipe.source, 10)) {
            job.transfer.upload = job.transfer.output = uploads[turn++ % uploads.size()];
            switched.configure(job);
            const FrameResult expected = process(steady, set);
            const FrameResult found = process(switched, set);
            EXPECT_TRUE(std::ranges::equal(found.values->bytes, expected.values->bytes))
                << name_of(job.transfer.upload);
            EXPECT_TRUE(std::ranges::equal(found.rendered->bytes, expected.rendered->bytes))
                << name_of(job.transfer.upload);
        }
    }
}

}  // namespace
}  // namespace ringscope::test
