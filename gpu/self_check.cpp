#include "gpu/self_check.h"

#include <fmt/format.h>

#include <cmath>
#include <functional>

#include "gpu/device_pipeline.h"
#include "gpu/routes/standard_job.h"
#include "gpu/self_check_motion.h"

namespace ringscope::gpu {
namespace {

// Each frame has one value in its left half and another in its right, so that every answer can be worked out
// by hand. The size is no multiple of any tile, and takes several work-groups.
constexpr Size check_size{262, 38};
constexpr int check_half = check_size.width / 2;

struct Halves {
    double left = 0;
    double right = 0;
    std::optional<double> stripe;  ///< In place of `left` in the last column of the left half.
};

Image two_tone(PixelType type, Halves halves) {
    Image image(FrameFormat{check_size, PixelFormat::full(type)});
    const int channels = channel_count(type);
    for (std::size_t i = 0; i < check_size.pixels() * channels; ++i) {
        const std::size_t x = i / channels % check_size.width;
        double value = x < check_half ? halves.left : halves.right;
        if (x == check_half - 1) value = halves.stripe.value_or(value);
        switch (type) {
            case PixelType::mono16:
                image.samples<std::uint16_t>()[i] = static_cast<std::uint16_t>(value);
                break;
            case PixelType::int16: image.samples<std::int16_t>()[i] = static_cast<std::int16_t>(value); break;
            case PixelType::float32: image.samples<float>()[i] = static_cast<float>(value); break;
            default: image.samples<std::uint8_t>()[i] = static_cast<std::uint8_t>(value);
        }
    }
    return image;
}

void require(bool holds, std::string_view what) {
    if (!holds) throw Error(fmt::format("wrong {}", what));
}

void require_near(double found, double expected, std::string_view what) {
    require(std::abs(found - expected) <= 1e-4 * std::abs(expected),
            fmt::format("{}: {}, not {}", what, found, expected));
}

FrameResult last_result(Pipeline& pipeline, const Job& job, const std::vector<Halves>& frames,
                        const Extras& extras) {
    pipeline.configure(job);
    pipeline.restart_history();
    FrameResult result;
    for (const Halves& halves : frames) {
        pipeline.submit(fill_slot(*pipeline.slots(), two_tone(job.recipe.source.pixel.type, halves)), extras);
        result = pipeline.wait_for_result();
    }
    return result;
}

/// |(10, 250) - (10, 50)| is 0 and 200: black and white over 0 to 200, with a mean of 100.
void check_difference(Pipeline& pipeline, PixelType type, const TransferSettings& transfer) {
    const Job job{
        .recipe = {.source = {check_size, PixelFormat::full(type)},
                   .crop = Rect{1, 1, check_size.width - 2, check_size.height - 1},
                   .operation = Operation::diff},
        .display = {.range_mode = RangeMode::fixed, .range = {0, 200}, .histogram_range = Range{0, 255}},
        .transfer = transfer};
    const FrameResult result = last_result(pipeline, job, {{10, 50}, {10, 250}}, {.rendered = true});
    const Size size = job.recipe.crop->size();
    for (std::size_t i = 0; i < size.pixels(); ++i) {
        require(result.rendered->grey(i) == (i % size.width < check_half - 1 ? 0 : 255), "picture");
    }
    for (const auto& [statistics, histogram] : result.measurements.channels) {
        require(histogram.bins[0] == size.pixels() / 2 && histogram.bins[200] == size.pixels() / 2,
                "histogram");
        require(statistics.min == 0 && statistics.max == 200, "minimum or maximum");
        require_near(statistics.mean.value_or(0), 100, "mean");
        require_near(statistics.std.value_or(0), 100, "standard deviation");
    }
}

struct OperationCheck {
    std::string name;
    Recipe recipe;
    std::vector<Halves> frames;
    double expected;  ///< At the left half's last pixel of the last frame.
};

std::vector<OperationCheck> operation_checks() {
    const auto image = [](Halves halves) {
        return std::make_shared<const Image>(two_tone(PixelType::mono16, halves));
    };
    const std::vector<Halves> ramp{{10, 1}, {20, 1}, {30, 1}, {40, 1}, {50, 1}, {60, 1}};
    const auto dff = [](Reference::Kind kind) {
        return Recipe{.operation = Operation::dff, .reference = {kind, 4}};
    };
    std::vector<OperationCheck> checks{
        // (110 - 10) * mean(100, 300) / 100
        {"dark and flat", {.dark = image({10, 10}), .flat = image({110, 310})}, {{110, 0}}, 200},
        {"binning", {.bin = 2}, {{8, 0}}, 8},
        {"background", {.background = RoiMask{{check_half, 2}}}, {{10, 50}}, -40},
        {"running average", {.average = 4}, ramp, 45},
        {"dF/F against a lag", dff(Reference::Kind::lag), ramp, (60.0 - 20) / 20},
        {"dF/F against a sliding mean", dff(Reference::Kind::mean), ramp, (60.0 - 35) / 35},
        {"dF/F against a baseline", dff(Reference::Kind::first), ramp, (60.0 - 25) / 25},
        // Six values of 10 and three of 40: a mean of 20 and a standard deviation of 15.
        {"speckle contrast", {.operation = Operation::speckle, .window = 3}, {{10, 40}}, 0.75},
        {"flow", {.operation = Operation::flow, .window = 3}, {{10, 40}}, 1 / (0.75 * 0.75)},
        {"speckle contrast over time", {.operation = Operation::speckle_time, .window = 3}, ramp, 10.0 / 50},
    };
    for (const StepInfo& filter : filters) {
        for (const KnownAnswer& answer : type_of(filter).known_answers) {
            const ChosenStep step{&filter, answer.parameter};
            checks.push_back({"filter " + text_of(step), {.filter = step}, {{10, 40, 100}}, answer.result});
        }
    }
    return checks;
}

void check_operation(Pipeline& pipeline, const OperationCheck& check, const TransferSettings& transfer) {
    Job job;
    job.recipe = check.recipe;
    job.transfer = transfer;
    job.recipe.source = {check_size, PixelFormat::full(PixelType::mono16)};
    const int x = check_half / check.recipe.bin - 1;
    job.masks = {{{static_cast<std::uint32_t>(x), 1}}};
    const FrameResult result = last_result(pipeline, job, check.frames, {.values = true, .probes = {{x, 0}}});
    require_near(result.values->grey(x), check.expected, "value");
    require_near(result.measurements.probes.at(0).result[0], check.expected, "value under the cursor");
    require_near(result.measurements.rois.at(0).result.value_or(0), check.expected, "ROI mean");
}

void check_saturation(Pipeline& pipeline, const TransferSettings& transfer) {
    const Job job{.recipe = {.source = {check_size, {PixelType::mono16, 12}}},
                  .display = {.mark_saturated = true},
                  .transfer = transfer};
    const FrameResult result = last_result(pipeline, job, {{4095, 4094}, {4095, 4094}}, {.rendered = true});
    const auto pixels = result.rendered->samples<Rgb>();
    require(pixels.front() == saturated_colour && pixels.back() != saturated_colour, "warning colour");
    require(result.measurements.channels[0].statistics.saturated == check_size.pixels() / 2, "count");
    require(result.measurements.repeated, "flag for a repeated frame");
}

/// The second frame's range is found on the device.
void check_follow(Pipeline& pipeline, const TransferSettings& transfer) {
    const Job job{.recipe = {.source = {check_size, PixelFormat::full(PixelType::mono16)}},
                  .display = {.range_mode = RangeMode::follow},
                  .transfer = transfer};
    const FrameResult result = last_result(pipeline, job, {{10, 50}, {300, 7000}}, {.rendered = true});
    require(result.measurements.range == Range{300, 7000}, "range");
    require(result.rendered->grey(0) == 0 && result.rendered->grey(check_half) == 255, "picture");
}

/// The frame's halves are the channels.
void check_channels(Pipeline& pipeline, const TransferSettings& transfer) {
    Job job{.recipe = {.source = {check_size, PixelFormat::full(PixelType::mono16)},
                       .channel_areas = {{0, 0, check_half, check_size.height},
                                         {check_half, 0, check_half, check_size.height}}},
            .display = {.range_mode = RangeMode::fixed, .range = {0, 255}, .ratio_brightness = true},
            .transfer = transfer,
            .merged_colours = {load_colour_map("yellow"), load_colour_map("red")}};
    const auto last_of = [&](const std::vector<Halves>& frames) {
        return last_result(pipeline, job, frames, {.values = true, .rendered = true});
    };
    require(last_of({{100, 200}}).rendered->samples<Rgb>().back() == Rgb{255, 100, 0}, "merged colour");

    job.recipe.combination = Combination::ratio;
    const FrameResult ratio = last_of({{300, 10}});
    require_near(ratio.values->grey(0), 30, "ratio");
    require(ratio.rendered->samples<Rgb>().back() == Rgb{30, 30, 30}, "ratio's colour");

    // Both baselines are 20, and the slope is 2.
    job.recipe.combination = Combination::regress;
    job.recipe.operation = Operation::dff;
    job.recipe.reference = {Reference::Kind::first, 2};
    require_near(last_of({{10, 15}, {30, 25}, {50, 30}}).values->grey(0), 1.5 - 2 * 0.5, "regression");
}

void check_device(const std::shared_ptr<DeviceSet>& devices, const DeviceInfo& device,
                  std::vector<CheckResult>& results) {
    const auto run = [&](std::string name, const std::function<void(Pipeline&)>& check) {
        CheckResult& result = results.emplace_back(CheckResult{device.name, std::move(name)});
        try {
            DevicePipeline pipeline(devices);
            check(pipeline);
        } catch (const Error& error) {
            result.failure = error.what();
        }
    };
    const TransferSettings plain{std::to_string(device.index), Strategy::copy, Strategy::copy,
                                 CropCopy::pack};
    for (const PixelType type :
         {PixelType::mono8, PixelType::mono16, PixelType::int16, PixelType::float32, PixelType::rgb8}) {
        for (const auto& form : kernel_forms) {
            TransferSettings transfer = plain;
            transfer.kernels = form.value;
            run(fmt::format("difference, LUT and histogram: {}, {}", name_of(type), form.name),
                [&](Pipeline& pipeline) { check_difference(pipeline, type, transfer); });
        }
    }
    for (const StrategySupport& support : device.uploads) {
        if (!support.why_not.empty()) continue;
        for (const CropCopy crop_copy : {CropCopy::rect, CropCopy::pack}) {
            const TransferSettings transfer{plain.device, support.strategy, support.strategy, crop_copy};
            run(fmt::format("strategy {}, cropping by {}", name_of(support.strategy), name_of(crop_copy)),
                [&](Pipeline& pipeline) { check_difference(pipeline, PixelType::rgb8, transfer); });
        }
    }
    for (const OperationCheck& check : operation_checks()) {
        run(check.name, [&](Pipeline& pipeline) { check_operation(pipeline, check, plain); });
    }
    run("motion", [&](Pipeline& pipeline) { check_motion(pipeline, plain); });
    run("merge, ratio and regression", [&](Pipeline& pipeline) { check_channels(pipeline, plain); });
    run("following range", [&](Pipeline& pipeline) { check_follow(pipeline, plain); });
    run("saturation and repeated frames", [&](Pipeline& pipeline) { check_saturation(pipeline, plain); });
}

}  // namespace

std::vector<CheckResult> run_self_check() try {
    const auto devices = std::make_shared<DeviceSet>();
    std::vector<CheckResult> results;
    for (const DeviceInfo& device : devices->infos()) check_device(devices, device, results);
    return results;
} catch (const cl::Error& error) {
    throw device_error(error);
}

}  // namespace ringscope::gpu
