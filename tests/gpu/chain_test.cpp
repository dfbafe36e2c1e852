// What the steps promise beside their numbers: launches, memory and allocation.

#include <gtest/gtest.h>

#include "gpu/routes/standard_job.h"
#include "tests/gpu/buffer_count.h"
#include "tests/gpu/fixtures.h"

namespace ringscope::test {
namespace {

/// Between them, these use every step of the table in each of its forms.
std::vector<Recipe> recipes_with_every_step() {
    const FrameFormat format = format_of(PixelType::mono16, {150, 70});
    const auto image = std::make_shared<const Image>(gpu::noise_frame(format, 1));
    std::vector<Recipe> recipes{{.source = format, .dark = image, .flat = image, .bin = 2}};
    for (const OperationInfo& operation : operations) {
        recipes.push_back({.source = format,
                           .average = 3,
                           .operation = operation.value,
                           .window = operation.default_window});
    }
    for (const Reference& reference : std::vector<Reference>{{Reference::Kind::lag, 4},
                                                             {Reference::Kind::mean, 1},
                                                             {Reference::Kind::mean, 5},
                                                             {Reference::Kind::first, 3}}) {
        recipes.push_back({.source = format, .operation = Operation::diff, .reference = reference});
    }
    for (const StepInfo& filter : filters)
        recipes.push_back({.source = format, .filter = {{&filter, filter.parameter->most}}});
    return recipes;
}

std::string steps_in_words(const Recipe& recipe) {
    std::string words;
    for (const ChosenStep& step : recipe.steps()) words += text_of(step) + " ";
    return words;
}

TEST(Steps, TheStandardJobIsOneLaunchAFrame) {
    for (const PixelType type : all_types) {
        const FrameFormat format = format_of(type, {64, 20});
        Job job = gpu::standard_job(format);
        job.transfer = plain_job(job.recipe).transfer;
        gpu::DevicePipeline pipeline(test_devices());
        pipeline.configure(job);
        const int before = kernels_launched();
        for (int i = 0; i < 5; ++i) process(pipeline, gpu::noise_frame(format, i));
        EXPECT_EQ(kernels_launched() - before, 5) << name_of(type);
    }
}

TEST(Steps, AllocateWhatTheyStateAndOnlyWhenMade) {
    gpu::Device& device = test_devices()->open(test_devices()->infos().front());
    for (const Recipe& recipe : recipes_with_every_step()) {
        const gpu::RawHistory raw{
            std::make_shared<const cl::Buffer>(device.allocate(gpu::buffer_bytes(recipe.source)))};
        const std::size_t before = buffer_bytes_created();
        gpu::SetChain chain(device, recipe);
        const std::size_t made = buffer_bytes_created();
        EXPECT_EQ(made - before, gpu::SetChain::memory_of(recipe).total_bytes) << steps_in_words(recipe);

        gpu::EventLog log;
        for (int i = 0; i < 8; ++i) chain.run(recipe.source.pixel.type, {raw, {}, log});
        device.compute_queue().finish();
        EXPECT_EQ(buffer_bytes_created(), made) << steps_in_words(recipe);
    }
}

}  // namespace
}  // namespace ringscope::test
