#include "gpu/routes/choose_device.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "gpu/device/cache_file.h"
#include "gpu/device_pipeline.h"
#include "gpu/routes/choose_route.h"
#include "gpu/routes/standard_job.h"

namespace ringscope::gpu {
namespace {

/// Windows in time cost the same at any length, and one of this length is full after the warm-up.
constexpr int workload_history_frames = 4;

/// Sides that are powers of two, with about as many pixels as `size` and at most two megapixels.
Size workload_size(Size size) {
    const int bits = std::min(static_cast<int>(std::bit_width(size.pixels() - 1)), 21);
    return {1 << (bits - bits / 2), 1 << (bits / 2)};
}

int next_power_of_two(double value) {
    return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::ceil(value))));
}

Reference workload_reference(const Reference& reference) {
    if (reference.kind == Reference::Kind::lag) return {Reference::Kind::lag, 1};
    if (reference.kind == Reference::Kind::mean) return {Reference::Kind::mean, workload_history_frames};
    return {Reference::Kind::first, 1};  // Like a file, it costs nothing once it is there.
}

Job on_device(Job job, const DeviceInfo& device) {
    job.transfer.device = std::to_string(device.index);
    return job;
}

DeviceTrial run_trial(const std::shared_ptr<DeviceSet>& devices, const Recipe& workload, const Route& route) {
    using namespace std::chrono_literals;
    const Range range{0, 1};
    DevicePipeline pipeline(devices);
    Job job;
    job.recipe = workload;
    job.display.range_mode = RangeMode::fixed;
    job.display.range = range;
    job.display.histogram_range = range;
    job.capture_slots = 0;
    pipeline.configure(on_route(job, route));
    const std::array frames{noise_frame(workload.source, 0), noise_frame(workload.source, 1),
                            noise_frame(workload.source, 2)};
    std::size_t number = 0;
    const auto run_frame = [&] {
        pipeline.submit(fill_slot(*pipeline.slots(), frames[number++ % frames.size()]), {});
        return pipeline.wait_for_result().measurements;
    };

    for (int i = 0; i < workload_history_frames; ++i) run_frame();
    const Statistics answer = run_frame().channels.front().statistics;
    std::vector<StageTimes> times;
    const Clock::time_point start = Clock::now();
    while (times.size() < 3 || Clock::now() - start < 60ms) times.push_back(run_frame().times);
    return {route, latency_percentile(times, 0.5), answer};
}

/// Floats differ a little between devices, so only the mean and the deviation are compared.
bool agree(const Statistics& a, const Statistics& b) {
    const double tolerance = 1e-3 * (std::abs(a.mean.value_or(0)) + a.std.value_or(0));
    return std::abs(a.mean.value_or(0) - b.mean.value_or(0)) <= tolerance &&
           std::abs(a.std.value_or(0) - b.std.value_or(0)) <= tolerance;
}

/// Leaves out the devices that cannot run the job. Processors are listed last, and come first here.
std::vector<DeviceTrial> try_devices(const std::shared_ptr<DeviceSet>& devices,
                                     const std::vector<DeviceInfo>& candidates, const Job& job,
                                     const Recipe& workload) {
    std::vector<DeviceTrial> trials;
    for (auto device = candidates.rbegin(); device != candidates.rend(); ++device) {
        try {
            trials.push_back(run_trial(devices, workload, choose_route(devices, on_device(job, *device))));
            spdlog::debug("{} on {}: {:.3f} ms", name_of(workload.operation), device->name,
                          trials.back().latency.count());
        } catch (const Error& error) {
            spdlog::debug("{} on {}: {}", name_of(workload.operation), device->name, error.what());
        }
    }
    return trials;
}

/// Everything that the choice of a device depends on.
std::string device_key(const std::vector<DeviceInfo>& candidates, const TransferSettings& transfer,
                       const Recipe& workload) {
    std::string key = fmt::format("{} {}x{} {} bin {} {} {}", RINGSCOPE_VERSION, workload.source.size.width,
                                  workload.source.size.height, name_of(workload.source.pixel.type),
                                  workload.bin, name_of(transfer.upload), name_of(transfer.output));
    for (const ChosenStep& step : workload.steps()) key += " " + text_of(step);
    for (const DeviceInfo& device : candidates) {
        key += fmt::format("\n{} {} {} {}", device.index, device.name, device.driver,
                           why_not(device.outputs, Strategy::gl));
    }
    return key;
}

}  // namespace

std::optional<Recipe> workload_of(const Recipe& recipe) {
    if (recipe.keeps_type()) return std::nullopt;
    const Size size = workload_size(recipe.cropped_format().size);
    Recipe workload{.source = {size, recipe.source.pixel},
                    .offset = 0,
                    .bin = std::min(recipe.bin, size.height),
                    .filter = recipe.filter,
                    .average = recipe.average > 1 ? workload_history_frames : 1,
                    .operation = recipe.operation};
    if (recipe.motion) workload.motion = Motion{.template_frames = 1};
    if (workload.filter) {
        const Parameter& parameter = workload.filter->info->parameter.value();
        if (parameter.kind == Parameter::Kind::real)
            workload.filter->value =
                std::min<double>(next_power_of_two(workload.filter->value), parameter.most);
    }
    const OperationInfo& operation = info_of(recipe.operation);
    if (operation.uses_reference) workload.reference = workload_reference(recipe.reference);
    if (operation.parameter) {
        const bool is_spatial = operation.parameter->kind == Parameter::Kind::odd;
        workload.window = is_spatial ? next_power_of_two(recipe.window) - 1 : workload_history_frames;
    }
    return workload;
}

const DeviceTrial& best_trial(std::span<const DeviceTrial> trials) {
    const DeviceTrial* best = &trials.front();
    for (const DeviceTrial& trial : trials) {
        if (trial.latency < best->latency && agree(trials.front().answer, trial.answer)) best = &trial;
    }
    return *best;
}

Route choose_device_and_route(const std::shared_ptr<DeviceSet>& devices, const Job& job) {
    const std::vector<DeviceInfo> candidates = devices->matching(job.transfer.device);
    const std::optional<Recipe> workload = workload_of(job.recipe);
    if (candidates.size() == 1 || !workload) return choose_route(devices, job);

    const std::string key = device_key(candidates, job.transfer, *workload);
    const std::optional<std::string> remembered = load_cached("devices", key);
    for (const DeviceInfo& device : candidates) {
        if (std::to_string(device.index) == remembered) return choose_route(devices, on_device(job, device));
    }
    const std::vector<DeviceTrial> trials = try_devices(devices, candidates, job, *workload);
    if (trials.empty()) return choose_route(devices, job);  // It says why the job cannot run.
    const Route& route = best_trial(trials).route;
    store_cached("devices", key, std::to_string(route.device.index));
    return route;
}

}  // namespace ringscope::gpu
