#include "gpu/routes/choose_route.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <bit>

#include "gpu/device/cache_file.h"
#include "gpu/routes/route_trials.h"

namespace ringscope::gpu {
namespace {

using namespace std::chrono_literals;

/// What the settings leave open on one device.
struct Candidates {
    DeviceInfo device;
    std::vector<Strategy> uploads;
    std::vector<Strategy> outputs;
    std::vector<CropCopy> crop_copies;

    std::vector<Route> all_routes() const {
        std::vector<Route> routes;
        for (const Strategy upload : uploads) {
            for (const Strategy output : outputs) {
                for (const CropCopy crop_copy : crop_copies)
                    routes.push_back({device, upload, output, crop_copy});
            }
        }
        return routes;
    }
    std::size_t paired_trials() const { return std::max(uploads.size(), outputs.size()); }
    /// The pairs, a new upload and a new output for the best of them, and the other way to crop.
    int max_trials() const { return static_cast<int>(paired_trials() + 2 + crop_copies.size() - 1); }
};

std::vector<Strategy> allowed(const std::vector<StrategySupport>& list, Strategy wanted) {
    std::vector<Strategy> found;
    for (const StrategySupport& support : list) {
        const bool named = wanted == Strategy::automatic || wanted == support.strategy;
        if (named && support.why_not.empty()) found.push_back(support.strategy);
    }
    return found;
}

std::vector<Candidates> candidates_for(DeviceSet& devices, const TransferSettings& transfer, bool crops) {
    std::vector<CropCopy> crop_copies{transfer.crop_copy};
    if (transfer.crop_copy == CropCopy::automatic) {
        crop_copies = crops ? std::vector{CropCopy::rect, CropCopy::pack} : std::vector{CropCopy::rect};
    }
    std::vector<Candidates> found;
    const std::vector<DeviceInfo> matching = devices.matching(transfer.device);
    for (const DeviceInfo& device : matching) {
        Candidates candidates{device, allowed(device.uploads, transfer.upload),
                              allowed(device.outputs, transfer.output), crop_copies};
        if (!candidates.uploads.empty() && !candidates.outputs.empty())
            found.push_back(std::move(candidates));
    }
    if (!found.empty()) return found;

    const DeviceInfo& device = matching.front();
    const bool upload_fails = !why_not(device.uploads, transfer.upload).empty();
    const Strategy strategy = upload_fails ? transfer.upload : transfer.output;
    throw Error(fmt::format("The {} strategy {} cannot work on {}: {}.", upload_fails ? "upload" : "output",
                            name_of(strategy), device.name,
                            why_not(upload_fails ? device.uploads : device.outputs, strategy)));
}

bool is_faster(const RouteTrial& a, const RouteTrial& b) {
    return a.failure.empty() && (!b.failure.empty() || cost_of(a) < cost_of(b));
}

Milliseconds way_out(const RouteTrial& trial) {
    return trial.median.output + trial.median.display.value_or(Milliseconds{});
}

/// Tries each strategy once, in pairs, and then what the stage times suggest for the best pair. Whole
/// costs decide, since drivers bill a transfer to whichever command happens to need the data.
/// `proceed` is asked before each trial.
std::vector<RouteTrial> search_device(RouteTrials& trials, const Candidates& candidates,
                                      const std::function<bool()>& proceed) {
    std::vector<RouteTrial> done;
    const auto attempt = [&](const Route& route) {
        const bool tried = std::any_of(done.begin(), done.end(),
                                       [&](const RouteTrial& trial) { return trial.route == route; });
        if (proceed() && !tried) done.push_back(trials.run(route));
    };
    const auto best_by = [&done](auto time_of) {
        return std::min_element(done.begin(), done.end(),
                                [&](const RouteTrial& a, const RouteTrial& b) {
                                    return a.failure.empty() &&
                                           (!b.failure.empty() || time_of(a) < time_of(b));
                                })
            ->route;
    };
    const auto best = [&] { return best_by(cost_of); };

    for (std::size_t i = 0; i < candidates.paired_trials(); ++i) {
        // An output with no upload of its name goes with the best upload so far.
        const Strategy upload = i < candidates.uploads.size() || done.empty()
                                    ? candidates.uploads[std::min(i, candidates.uploads.size() - 1)]
                                    : best().upload;
        const Strategy output = i < candidates.outputs.size() || done.empty()
                                    ? candidates.outputs[std::min(i, candidates.outputs.size() - 1)]
                                    : best().output;
        attempt({candidates.device, upload, output, candidates.crop_copies.front()});
    }
    if (done.empty()) return done;

    Route route = best();
    route.upload = best_by([](const RouteTrial& trial) { return trial.median.upload; }).upload;
    attempt(route);
    route = best();
    route.output = best_by(way_out).output;
    attempt(route);
    if (candidates.crop_copies.size() > 1) {
        route = best();
        route.crop_copy = candidates.crop_copies.back();
        attempt(route);
    }
    return done;
}

/// The fastest few run twice, so that a busy moment does not decide.
constexpr int finalists = 3;

int max_trials(const std::vector<Candidates>& devices) {
    int total = finalists;
    for (const Candidates& candidates : devices) total += candidates.max_trials();
    return total;
}

std::vector<RouteTrial> search_devices(RouteTrials& trials, const std::vector<Candidates>& devices,
                                       const TrialProgress& progress) {
    std::vector<RouteTrial> all;
    int started = 0;
    bool cancelled = false;
    const auto proceed = [&] {
        return !(cancelled = cancelled || !progress(started++, max_trials(devices)));
    };
    // Processors are listed last and run first, so that a GPU's answer is held against theirs.
    for (std::size_t i = devices.size(); i-- > 0;) {
        const std::vector<RouteTrial> done = search_device(trials, devices[i], proceed);
        all.insert(all.end(), done.begin(), done.end());
    }
    std::stable_sort(all.begin(), all.end(), is_faster);
    for (int place = finalists - 1; place >= 0; --place) {
        if (proceed() && place < std::ssize(all)) trials.repeat(all[place]);
    }
    if (!proceed()) return {};
    std::stable_sort(all.begin(), all.end(), is_faster);
    return all;
}

/// Measures on fewer rows where frames are large, so that the first start takes little time at any size.
Route measure_best(const std::shared_ptr<DeviceSet>& devices, const std::vector<Candidates>& candidates,
                   const Recipe& recipe, RouteGoal goal) {
    constexpr std::size_t max_bytes = std::size_t{6} << 20;
    FrameFormat source = recipe.source;
    std::optional<Rect> crop = recipe.uploaded_crop();
    const std::size_t row_cost = std::max(source.row_bytes(), std::size_t{3} * source.size.width);
    const auto rows = static_cast<int>(std::max<std::size_t>(max_bytes / row_cost, 1));
    if (source.size.height > rows) {
        if (crop) {
            crop->y = 0;
            crop->height =
                std::max(1, static_cast<int>(std::int64_t{crop->height} * rows / source.size.height));
        }
        source.size.height = rows;
    }
    RouteTrials trials(devices, source, crop,
                       std::min<Seconds>(40ms, Seconds(400ms) / max_trials(candidates)), goal);
    const std::vector<RouteTrial> done = search_devices(trials, candidates, [](int, int) { return true; });
    for (const RouteTrial& trial : done) {
        spdlog::debug("{}, {} up, {} out, {} crop: {:.3f} ms {}", trial.route.device.name,
                      name_of(trial.route.upload), name_of(trial.route.output),
                      name_of(trial.route.crop_copy), cost_of(trial).count(), trial.failure);
    }
    if (!done.front().failure.empty()) throw Error(done.front().failure);
    return done.front().route;
}

std::string text_of(const Route& route) {
    return fmt::format("{} {} {} {} {} {}\n", route.device.index, route.device.name, route.device.driver,
                       name_of(route.upload), name_of(route.output), name_of(route.crop_copy));
}

/// Everything that a choice depends on. Crops of about the same area share one, or each drag would measure.
std::string choice_key(const std::vector<Route>& routes, const Recipe& recipe, const GlShare* gl) {
    std::string key =
        fmt::format("{} {}x{} {} {} {}\n", RINGSCOPE_VERSION, recipe.source.size.width,
                    recipe.source.size.height, name_of(recipe.source.pixel.type),
                    recipe.uploaded_crop() ? std::bit_width(recipe.uploaded_crop()->size().pixels()) : 0,
                    gl != nullptr ? gl->driver() : "");
    for (const Route& route : routes) key += text_of(route);
    return key;
}

}  // namespace

Route choose_route(const std::shared_ptr<DeviceSet>& devices, const Job& job) {
    const std::vector<Candidates> candidates =
        candidates_for(*devices, job.transfer, job.recipe.uploaded_crop().has_value());
    std::vector<Route> routes;
    for (const Candidates& of_device : candidates) {
        for (Route& route : of_device.all_routes()) routes.push_back(std::move(route));
    }
    if (routes.size() == 1) return routes.front();

    const std::string key = choice_key(routes, job.recipe, devices->gl()) +
                            (job.goal == RouteGoal::latency ? "latency" : "throughput");
    const std::optional<std::string> remembered = load_cached("routes", key);
    for (const Route& route : routes) {
        if (text_of(route) == remembered) return route;
    }
    const Clock::time_point start = Clock::now();
    Route best = measure_best(devices, candidates, job.recipe, job.goal);
    spdlog::debug("Chose a route in {:.2f} s", Seconds(Clock::now() - start).count());
    store_cached("routes", key, text_of(best));
    return best;
}

std::vector<RouteTrial> compare_routes(const std::shared_ptr<DeviceSet>& devices, const Recipe& recipe,
                                       const TrialProgress& progress) {
    RouteTrials trials(devices, recipe.source, recipe.uploaded_crop(), 400ms);
    return search_devices(trials, candidates_for(*devices, {}, recipe.uploaded_crop().has_value()), progress);
}

}  // namespace ringscope::gpu
