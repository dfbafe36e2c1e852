#include "gpu/present/device_projection.h"

#include <fmt/format.h>

#include "core/base/system_memory.h"

namespace ringscope::gpu {
namespace {

/// The buffers of kernels/projections.cl.
struct ProjectionLayout {
    static constexpr std::size_t own_planes = 11;
    static constexpr std::size_t pair_planes = 44;

    ProjectionLayout(Size size, bool with_correlation)
        : plane_floats(static_cast<cl_uint>(((size.pixels() + size.width) / 32 + 2) * 32)),
          image_bytes(plane_floats * sizeof(float)),
          own_bytes(own_planes * image_bytes),
          pair_bytes(with_correlation ? pair_planes * image_bytes : 0) {}

    cl_uint plane_floats;
    std::size_t image_bytes;
    std::size_t own_bytes;
    std::size_t pair_bytes;
};

/// Empty if they fit. Half of the memory is left to the job.
std::string why_projections_do_not_fit(const Device& device, const ProjectionLayout& layout) {
    const DeviceInfo& info = device.info();
    std::size_t room = info.memory_bytes / 2;
    if (info.shares_memory || info.is_cpu) room = std::min(room, system_memory().available_bytes / 2);
    const std::size_t needed = layout.own_bytes + layout.pair_bytes + layout.image_bytes;
    if (needed <= room && std::max(layout.own_bytes, layout.pair_bytes) <= device.max_buffer_bytes())
        return {};
    return fmt::format(
        "This projection needs {:.1f} GB, which the device cannot spare. Crop or bin the image.",
        static_cast<double>(needed) / 1e9);
}

}  // namespace

class DeviceProjection final : public ProjectionSums {
public:
    DeviceProjection(Device& device, Size size, const ProjectionLayout& layout)
        : device_(device),
          size_(size),
          layout_(layout),
          own_(device.allocate(layout.own_bytes)),
          pairs_(layout.pair_bytes > 0 ? device.allocate(layout.pair_bytes) : cl::Buffer()),
          image_(device.allocate(layout.image_bytes)) {}

    void add(const Plane& values, const Plane& input, const FrameStamp& stamp, EventLog& launches,
             EventLog& reads) {
        const auto pixels = static_cast<cl_uint>(size_.pixels());
        if (layout_.pair_bytes > 0) {
            launch("project_pairs", launches, values.buffer, values.kernel_type(),
                   static_cast<cl_uint>(size_.width), pixels, layout_.plane_floats, own_, pairs_);
        }
        launch("project_pixels", launches, values.buffer, values.kernel_type(), input.buffer,
               input.kernel_type(), pixels, layout_.plane_floats, own_);
        // The cheapest command that every driver times. The frame's result waits for it.
        device_.compute_queue().enqueueFillBuffer(image_, cl_uint{0}, 0, sizeof(cl_uint), nullptr,
                                                  reads.add());
        if (frames++ == 0) first_frame = stamp.number;
        last_frame = stamp.number;
    }

    Image download(ProjectionKind kind) override try {
        if (kind == ProjectionKind::correlation && layout_.pair_bytes == 0)
            throw std::logic_error("the correlation was not accumulated");
        Image image(float_format(size_));
        EventLog log;
        launch("finish_projection", log, static_cast<cl_uint>(kind), cl_int2{{size_.width, size_.height}},
               layout_.plane_floats, own_, pairs_, image_);
        device_.compute_queue().flush();
        device_.wait_for(log.last());
        device_.compute_queue().enqueueReadBuffer(image_, CL_TRUE, 0, image.bytes.size(), image.bytes.data());
        return image;
    } catch (const cl::Error& error) {
        throw device_error(error);
    }

    void restart() override try {
        frames = 0;
        device_.compute_queue().enqueueFillBuffer(own_, cl_uint4{}, 0, layout_.own_bytes);
        if (layout_.pair_bytes > 0)
            device_.compute_queue().enqueueFillBuffer(pairs_, cl_uint4{}, 0, layout_.pair_bytes);
    } catch (const cl::Error& error) {
        throw device_error(error);
    }

private:
    void launch(std::string_view name, EventLog& log, const auto&... arguments) {
        Kernel& kernel = device_.kernel(name, {}, "projections");
        device_.launch(kernel, device_.groups_for(kernel, size_.pixels()), log, arguments...);
    }

    Device& device_;
    Size size_;
    ProjectionLayout layout_;
    cl::Buffer own_;
    cl::Buffer pairs_;
    cl::Buffer image_;
};

void DeviceProjections::add(const std::vector<std::shared_ptr<Projector>>& projectors, const Plane& values,
                            const Plane& input, const FrameStamp& stamp, EventLog& launches,
                            EventLog& reads) {
    std::erase_if(entries_, [](const Entry& entry) { return entry.projector.expired(); });
    for (const auto& projector : projectors) {
        if (const auto& sums = entry_for(projector).sums) sums->add(values, input, stamp, launches, reads);
    }
}

const DeviceProjections::Entry& DeviceProjections::entry_for(const std::shared_ptr<Projector>& projector) {
    for (const Entry& entry : entries_) {
        if (entry.projector.lock() == projector) return entry;
    }
    const ProjectionLayout layout(size_, projector->has_correlation());
    Entry entry{projector, nullptr};
    if (std::string cause = why_projections_do_not_fit(device_, layout); !cause.empty()) {
        projector->refuse(std::move(cause));
    } else {
        entry.sums = std::make_shared<DeviceProjection>(device_, size_, layout);
        projector->attach(entry.sums);
    }
    return entries_.emplace_back(std::move(entry));
}

}  // namespace ringscope::gpu
