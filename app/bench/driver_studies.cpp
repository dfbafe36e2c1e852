// What this machine's driver does with plain OpenCL calls, written the slow way and the fast way.

#include <algorithm>
#include <cstring>

#include "app/bench/opencv_baselines.h"
#include "app/bench/studies.h"
#include "gpu/device/host_buffer.h"
#include "gpu/routes/standard_job.h"
#include "gpu/transfer/upload.h"

namespace ringscope::bench {
namespace {

constexpr FrameFormat full_hd_rgb{{1920, 1080}, {PixelType::rgb8, 8}};
constexpr cl_uchar threshold_limit = 100;

/// Queues one of the threshold kernels over `items` work-items.
void queue_threshold(gpu::Device& device, std::string_view name, std::size_t items, const cl::Buffer& input,
                     const cl::Buffer& output, std::size_t bytes, gpu::EventLog& log) {
    gpu::Kernel kernel = device.kernel(name, {}, "studies");
    kernel.group_size = 64;
    device.launch(kernel, (items + kernel.group_size - 1) / kernel.group_size, log, input, output,
                  threshold_limit, static_cast<cl_uint>(bytes));
}

}  // namespace

Table study_readback(const Rig& rig) {
    gpu::Device& device = rig.device();
    const Image frame = gpu::noise_frame(full_hd_rgb, 0);
    const cl::Buffer input = device.upload_once(frame.bytes);
    const cl::Buffer output = device.allocate(frame.bytes.size());
    std::array<cl_uint, 256> histogram{};

    Table table{{"kernels_queued", "copy_by_host_clock_ms", "copy_by_event_ms", "kernels_by_event_ms"}};
    for (const int queued : {0, 1, 8, 32}) {
        std::vector<Milliseconds> copies;
        std::vector<Milliseconds> kernels;
        gpu::EventLog work;
        const auto queue_work = [&] {
            work = {};
            for (int i = 0; i < queued; ++i) {
                queue_threshold(device, "threshold_byte", frame.bytes.size(), input, output,
                                frame.bytes.size(), work);
            }
        };
        const auto fetch = [&] {
            gpu::EventLog copy;
            device.compute_queue().enqueueReadBuffer(output, CL_TRUE, 0, sizeof histogram, histogram.data(),
                                                     nullptr, copy.add());
            copies.push_back(copy.duration());
            kernels.push_back(work.duration());
        };
        const double host_ms = median_ms(rig.time_each() / 4, fetch, queue_work);
        table.rows.push_back({static_cast<double>(queued), host_ms, gpu::percentile(copies, 0.5).count(),
                              gpu::percentile(kernels, 0.5).count()});
    }
    return table;
}

Table study_crop(const Rig& rig) {
    constexpr FrameFormat whole{{2048, 1536}, {PixelType::float32, 32}};
    constexpr Rect area{16, 16, whole.size.width - 32, whole.size.height - 32};
    const FrameFormat part{area.size(), whole.pixel};
    const gpu::RectCopy rect(whole, area);
    const std::array<std::size_t, 3> zero{};
    const cl::CommandQueue& queue = rig.device().compute_queue();
    const cl::Buffer buffer = rig.device().allocate(part.bytes());
    const auto frame_memory = gpu::HostBuffer::pinned(rig.device(), whole.bytes());
    const auto packed_memory = gpu::HostBuffer::pinned(rig.device(), part.bytes());
    const std::span<std::byte> frame = frame_memory->bytes();
    const std::span<std::byte> packed = packed_memory->bytes();
    std::fill(frame.begin(), frame.end(), std::byte{1});

    const auto time = [&](const std::function<void()>& run) { return median_ms(rig.time_each() / 2, run); };
    const double rect_up = time([&] {
        queue.enqueueWriteBufferRect(buffer, CL_TRUE, zero, rect.origin, rect.region, part.row_bytes(), 0,
                                     rect.stride_bytes, 0, frame.data());
    });
    const double pack_up = time([&] {
        pack_rows({whole, frame}, area, packed);
        queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, packed.size(), packed.data());
    });
    const double rect_down = time([&] {
        queue.enqueueReadBufferRect(buffer, CL_TRUE, zero, rect.origin, rect.region, part.row_bytes(), 0,
                                    rect.stride_bytes, 0, frame.data());
    });
    const double pack_down = time([&] {
        queue.enqueueReadBuffer(buffer, CL_TRUE, 0, packed.size(), packed.data());
        for (std::size_t row = 0; row < rect.region[1]; ++row) {
            std::memcpy(&frame[(rect.origin[1] + row) * rect.stride_bytes + rect.origin[0]],
                        &packed[row * part.row_bytes()], part.row_bytes());
        }
    });
    return {{"direction", "rect_ms", "pack_ms", "rect_over_pack"},
            {{"upload", rect_up, pack_up, rect_up / pack_up},
             {"download", rect_down, pack_down, rect_down / pack_down}}};
}

Table study_threshold(const Rig& rig) {
    gpu::Device& device = rig.device();
    const Image frame = gpu::noise_frame({{5760, 3240}, full_hd_rgb.pixel}, 0);
    const std::size_t bytes = frame.bytes.size();
    const cl::Buffer input = device.upload_once(frame.bytes);
    std::vector<std::uint8_t> expected(bytes);
    std::vector<std::uint8_t> found(bytes);
    const auto samples = frame.view().samples<std::uint8_t>();
    std::transform(samples.begin(), samples.end(), expected.begin(),
                   [](cl_uchar v) { return std::min(v, threshold_limit); });

    struct Manner {
        const char* title;
        const char* kernel;
        std::size_t items;
    };
    Table table{{"manner", "ms", "result"}};
    for (const Manner& manner : {Manner{"a byte per work-item", "threshold_byte", bytes},
                                 Manner{"in place", "threshold_in_place", bytes},
                                 Manner{"strided, 16 bytes each", "threshold_strided", bytes / 16},
                                 Manner{"vectorised", "threshold_vector", bytes / 16}}) {
        const cl::Buffer output = device.upload_once(frame.bytes);
        const double ms = median_ms(rig.time_each() / 2, [&] {
            gpu::EventLog log;
            queue_threshold(device, manner.kernel, manner.items, input, output, bytes, log);
            device.compute_queue().finish();
        });
        device.compute_queue().enqueueReadBuffer(output, CL_TRUE, 0, bytes, found.data());
        table.rows.push_back({manner.title, ms, found == expected ? "right" : "WRONG"});
    }
    table.rows.push_back({"cv::threshold on the host", opencv_threshold_ms(rig, frame, threshold_limit), ""});
    return table;
}

Table study_launch(const Rig& rig) {
    Table table{{"device", "buffer_mb", "cold_us", "warm_us"}};
    for (const DeviceInfo& info : rig.devices->infos()) {
        gpu::Device& device = rig.devices->open(info);
        gpu::Kernel& empty = device.kernel("empty", {}, "studies");
        for (const std::size_t megabytes : {1, 16, 128}) {
            cl::Buffer buffer;
            const auto renew = [&] {
                buffer = cl::Buffer(device.context(), CL_MEM_READ_WRITE, megabytes << 20);
            };
            const auto launch = [&] {
                gpu::EventLog log;
                device.launch(empty, 1, log, buffer);
                device.compute_queue().finish();
            };
            // Cold is the first launch on a new buffer, when the driver has yet to place it.
            const double cold_ms = median_ms(rig.time_each() / 8, launch, renew);
            table.rows.push_back({info.name, static_cast<double>(megabytes), 1000 * cold_ms,
                                  1000 * median_ms(rig.time_each() / 8, launch)});
        }
    }
    return table;
}

Table study_allocation(const Rig& rig) {
    gpu::Device& device = rig.device();
    Table table{{"times_1080p", "per_frame_ms", "persistent_ms", "per_frame_over_persistent"}};
    for (const int multiple : {1, 2, 4, 8}) {
        const std::size_t bytes = multiple * full_hd_rgb.bytes();
        const auto host = gpu::HostBuffer::pinned(device, bytes);
        std::fill(host->bytes().begin(), host->bytes().end(), std::byte{200});
        const auto round_trip = [&](const cl::Buffer& input, const cl::Buffer& output) {
            gpu::EventLog log;
            device.compute_queue().enqueueWriteBuffer(input, CL_FALSE, 0, bytes, host->bytes().data());
            queue_threshold(device, "threshold_vector", bytes / 16, input, output, bytes, log);
            device.compute_queue().enqueueReadBuffer(output, CL_TRUE, 0, bytes, host->bytes().data());
        };
        const auto create = [&] { return cl::Buffer(device.context(), CL_MEM_READ_WRITE, bytes); };
        const double per_frame = median_ms(rig.time_each() / 4, [&] { round_trip(create(), create()); });
        const cl::Buffer input = create();
        const cl::Buffer output = create();
        const double persistent = median_ms(rig.time_each() / 4, [&] { round_trip(input, output); });
        table.rows.push_back({static_cast<double>(multiple), per_frame, persistent, per_frame / persistent});
    }
    return table;
}

}  // namespace ringscope::bench
