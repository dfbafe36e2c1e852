// How the product's own pipeline and recorder answer to their input.

#include <fmt/format.h>

#include "app/bench/cases.h"
#include "app/bench/studies.h"
#include "core/recording/recorder_benchmark.h"
#include "core/rois/roi_mask.h"
#include "gpu/routes/standard_job.h"

namespace ringscope::bench {
namespace {

double kernel_ms(const Rig& rig, Pipeline& pipeline, const std::vector<Image>& frames) {
    return gpu::median_times(time_frames(pipeline, frames, rig.time_each() / 2)).kernel.count();
}

/// The same noise, within the lowest 1/64 of the range.
std::vector<Image> darkened(std::vector<Image> frames) {
    for (Image& frame : frames) {
        const auto darken = [](auto samples) {
            for (auto& value : samples) value /= 64;
        };
        switch (frame.format.pixel.type) {
            case PixelType::float32: darken(frame.samples<float>()); break;
            case PixelType::mono16: darken(frame.samples<std::uint16_t>()); break;
            default: darken(frame.samples<std::uint8_t>());
        }
    }
    return frames;
}

FrameFormat square_mono16(int side) {
    return {{side, side}, PixelFormat::full(PixelType::mono16)};
}

Job job_for(const Recipe& recipe) {
    const Range range{info_of(recipe.operation).is_signed ? -1.0 : 0.0, 1};
    return {recipe,
            {.range_mode = RangeMode::fixed, .range = range, .histogram_range = range},
            load_colour_map("fire")};
}

/// Dark, flat, dF/F over mean:128, and 200 ROIs.
Job calcium_job(int side) {
    const auto calibration = [side](int bits) {
        return std::make_shared<const Image>(
            gpu::noise_frame({{side, side}, {PixelType::mono16, bits}}, bits));
    };
    Job job = job_for({.source = square_mono16(side),
                       .dark = calibration(6),
                       .flat = calibration(16),
                       .operation = Operation::dff,
                       .reference = {Reference::Kind::mean, 128}});
    job.masks = round_masks(side);
    return job;
}

void fill_history(Pipeline& pipeline, const Recipe& recipe, const std::vector<Image>& frames) {
    for (int i = 0; i < recipe.frames_of_history(); ++i) {
        pipeline.submit(gpu::fill_slot(*pipeline.slots(), frames[i % frames.size()]), {});
        pipeline.wait_for_result();
    }
}

}  // namespace

std::vector<RoiMask> round_masks(int side) {
    std::vector<RoiMask> masks;
    const double pitch = side / 16.0;
    for (int i = 0; i < 200; ++i) {
        const int row = i / 16;
        const Vertex corner{pitch * (i % 16), pitch * row};
        const Roi roi{"", RoiShape::oval, {{corner, {corner.x + pitch / 2, corner.y + pitch / 2}}}};
        masks.push_back(mask_of(roi, {side, side}));
    }
    return masks;
}

Table study_content(const Rig& rig) {
    Table table{{"case", "random_ms", "constant_ms", "nearly_black_ms", "worst_over_random"}};
    for (const Case& which : std::span(cases).first(rig.quick ? 3 : 4)) {
        const std::unique_ptr<Pipeline> pipeline = rig.pipeline(gpu::standard_job(which.format));
        const std::vector<Image> noise = noise_frames(which.format);
        Image flat(which.format);
        std::fill(flat.bytes.begin(), flat.bytes.end(), std::byte{60});
        const double random = kernel_ms(rig, *pipeline, noise);
        const double constant = kernel_ms(rig, *pipeline, {flat});
        const double dark = kernel_ms(rig, *pipeline, darkened(noise));
        table.rows.push_back(
            {std::string(which.name), random, constant, dark, std::max(constant, dark) / random});
    }
    return table;
}

Table study_scaling(const Rig& rig) {
    Table table{{"size", "megapixels", "latency_ms", "ms_per_megapixel"}};
    for (const Size size :
         {Size{1024, 512}, Size{1920, 1080}, Size{3840, 2160}, Size{5760, 3240}, Size{7744, 5184}}) {
        const FrameFormat format{size, PixelFormat::full(PixelType::rgb8)};
        const std::unique_ptr<Pipeline> pipeline = rig.pipeline(gpu::standard_job(format));
        const double ms =
            gpu::latency_percentile(time_frames(*pipeline, noise_frames(format), rig.time_each()), 0.5)
                .count();
        const double megapixels = static_cast<double>(size.pixels()) / 1e6;
        table.rows.push_back(
            {fmt::format("{}x{}", size.width, size.height), megapixels, ms, ms / megapixels});
    }
    return table;
}

Table study_science(const Rig& rig) {
    Table table{{"recipe", "side", "kernel_ms", "latency_ms", "fps"}};
    for (const int side : {512, 2048}) {
        if (side > 512 && rig.quick) break;
        const Job calcium = calcium_job(side);
        Job speckle = calcium;
        speckle.recipe.operation = Operation::speckle;
        speckle.recipe.reference = {};
        speckle.recipe.window = 7;
        const std::vector<Image> frames = noise_frames(square_mono16(side));
        for (const Job& job : {calcium, speckle}) {
            const std::unique_ptr<Pipeline> pipeline = rig.pipeline(job);
            fill_history(*pipeline, job.recipe, frames);
            const StageTimes median = gpu::median_times(time_frames(*pipeline, frames, rig.time_each() / 2));
            table.rows.push_back({fmt::format("dark, flat, {}, 200 ROIs",
                                              job == calcium ? "dF/F over mean:128" : "7x7 speckle"),
                                  static_cast<double>(side), median.kernel.count(), median.latency.count(),
                                  frames_per_second(*pipeline, job.recipe.source, rig.time_each())});
        }
    }
    return table;
}

Table study_windows(const Rig& rig) {
    const FrameFormat format = square_mono16(512);
    const std::vector<Image> frames = noise_frames(format);
    const auto time = [&](const Recipe& recipe) {
        const std::unique_ptr<Pipeline> pipeline = rig.pipeline(job_for(recipe));
        fill_history(*pipeline, recipe, frames);
        return kernel_ms(rig, *pipeline, frames);
    };
    Table table{{"frames", "average_ms", "mean_reference_ms", "speckle_time_ms"}};
    for (const int length : {8, 64, 512}) {
        table.rows.push_back(
            {static_cast<double>(length), time({.source = format, .average = length}),
             time({.source = format,
                   .operation = Operation::dff,
                   .reference = {Reference::Kind::mean, length}}),
             time({.source = format, .operation = Operation::speckle_time, .window = length})});
    }
    return table;
}

Table study_recorder(const Rig& rig) {
    const RecorderBenchmark measured = benchmark_recorder(std::filesystem::current_path(), rig.quick);
    Table table{{"measure", "recorder", "against", "ratio"}};
    for (const RecorderBenchmark::Throughput& rate : measured.throughput) {
        table.rows.push_back({fmt::format("MB/s at {}x{} {}, against a plain write", rate.format.size.width,
                                          rate.format.size.height, name_of(rate.format.pixel)),
                              rate.recorder_mb_per_s, rate.plain_mb_per_s,
                              rate.recorder_mb_per_s / rate.plain_mb_per_s});
    }
    const RecorderBenchmark::Cost& few = measured.cost.front();
    const RecorderBenchmark::Cost& many = measured.cost.back();
    table.rows.push_back({fmt::format("us a frame in {} frames, against {}", many.frames, few.frames),
                          1000 * many.per_frame.count(), 1000 * few.per_frame.count(),
                          many.per_frame / few.per_frame});
    return table;
}

}  // namespace ringscope::bench
