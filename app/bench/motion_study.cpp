// Motion correction, on frames that really move: one that has not moved is copied, not interpolated.

#include <algorithm>
#include <utility>

#include "app/bench/studies.h"
#include "core/sources/demo/demo_source.h"
#include "core/sources/read_image.h"
#include "gpu/device/host_buffer.h"
#include "gpu/routes/standard_job.h"
#include "gpu/steps/matcher.h"
#include "gpu/steps/set_chain.h"

namespace ringscope::bench {
namespace {

struct MovingMovie {
    Recipe recipe;  ///< Motion alone, onto the first frame.
    std::vector<Image> frames;
};

MovingMovie moving_movie(int side) {
    const FrameFormat format{{side, side}, PixelFormat::full(PixelType::mono16)};
    const auto demo =
        open_demo({.location = "demo:moving-cells", .size = format.size, .format = format.pixel, .fps = 0});
    const auto frame = [&](std::int64_t number) {
        demo->seek(number);
        return read_image(*demo).value().image;
    };
    const Motion motion{.template_frames = 0, .template_image = std::make_shared<const Image>(frame(0))};
    return {{.source = format, .motion = motion}, {frame(41), frame(62), frame(108)}};
}

void require_moved(const std::optional<Shift>& shift) {
    if (!shift || !shift->score || shift->dx == 0 || shift->dy == 0)
        throw Error("The benchmark's frames were not moved back.");
}

/// Raw frames go up from pinned memory, and the moved floats come back into it. Nothing else is computed.
std::vector<Cell> motion_alone(const Rig& rig, const MovingMovie& movie) {
    gpu::Device& device = rig.device();
    const FrameFormat& format = movie.recipe.source;
    gpu::SetChain chain(device, movie.recipe);
    const auto slot = gpu::HostBuffer::pinned(device, format.bytes());
    const gpu::RawHistory raw{std::make_shared<const cl::Buffer>(device.allocate(gpu::buffer_bytes(format)))};
    gpu::Readback moved;
    Clock::duration usual_wait{};
    std::vector<Milliseconds> kernel_times;
    gpu::EventLog kernels;
    const auto run = [&] {
        device.compute_queue().enqueueWriteBuffer(*raw.back(), CL_FALSE, 0, format.bytes(),
                                                  slot->bytes().data());
        chain.run(format.pixel.type, {raw, {}, kernels});
        gpu::EventLog read;
        moved.download(device, chain.planes().back().image.buffer, movie.recipe.result_format().bytes(),
                       read);
        device.compute_queue().flush();
        device.wait_for(read.last(), usual_wait);
    };
    const auto prepare = [&] {
        if (!kernels.empty()) kernel_times.push_back(std::exchange(kernels, {}).duration());
        std::ranges::copy(movie.frames[kernel_times.size() % movie.frames.size()].bytes,
                          slot->bytes().begin());
    };
    const double latency = median_ms(rig.time_each(), run, prepare);
    require_moved(gpu::download_shift(device, chain.planes().back().shift));
    return {"motion alone, floats back", static_cast<double>(format.size.width),
            gpu::percentile(kernel_times, 0.5).count(), latency, 1000 / latency};
}

/// The whole pipeline, with the picture, the statistics, the traces and the shift on the host.
std::vector<Cell> motion_with_traces(const Rig& rig, const MovingMovie& movie) {
    const int side = movie.recipe.source.size.width;
    const Range range{-1, 1};
    Job job{.recipe = movie.recipe,
            .display = {.range_mode = RangeMode::fixed, .range = range, .histogram_range = range},
            .colours = load_colour_map("diverging"),
            .masks = round_masks(side),
            .goal = RouteGoal::throughput};
    job.recipe.operation = Operation::dff;
    job.recipe.reference = {Reference::Kind::first, 3};
    const std::unique_ptr<Pipeline> pipeline = rig.pipeline(job);
    const StageTimes median = gpu::median_times(time_frames(*pipeline, movie.frames, rig.time_each() / 2));
    gpu::fill_free_slots(*pipeline->slots(), movie.frames);
    const Milliseconds each = gpu::time_between_results(
        *pipeline, rig.time_each(),
        [](const FrameResult& result) { require_moved(result.measurements.shift); });
    return {"motion, dF/F, 200 ROIs", static_cast<double>(side), median.kernel.count(),
            median.latency.count(), Seconds(1) / each};
}

}  // namespace

Table study_motion(const Rig& rig) {
    Table table{{"job", "side", "kernel_ms", "latency_ms", "fps"}};
    for (const int side : {512, 2048}) {
        if (side > 512 && rig.quick) break;
        const MovingMovie movie = moving_movie(side);
        table.rows.push_back(motion_with_traces(rig, movie));
        table.rows.push_back(motion_alone(rig, movie));
    }
    return table;
}

}  // namespace ringscope::bench
