#include "gpu/present/probes.h"

namespace ringscope::gpu {

std::vector<ProbeValue> Probes::start(const std::vector<Point>& points, const Plane& values,
                                      const Plane& input, Readback& into, EventLog& launches,
                                      EventLog& reads) {
    std::vector<ProbeValue> probes;
    std::vector<cl_uint> pixels;
    for (const Point& point : points) {
        if (point.x < 0 || point.y < 0 || point.x >= size_.width || point.y >= size_.height) continue;
        probes.push_back({point});
        pixels.push_back(point.y * size_.width + point.x);
    }
    if (probes.empty()) return probes;

    upload_if_changed(std::move(pixels));
    Kernel& kernel = device_.kernel("probe");
    device_.launch(kernel, device_.groups_for(kernel, probes.size()), launches, values.buffer,
                   values.kernel_type(), input.buffer, input.kernel_type(), pixel_buffer_,
                   static_cast<cl_uint>(probes.size()), value_buffer_);
    into.download(device_, value_buffer_, probes.size() * sizeof(cl_float4), reads);
    return probes;
}

void Probes::upload_if_changed(std::vector<cl_uint> pixels) {
    if (pixels == pixels_) return;
    pixels_ = std::move(pixels);
    if (pixels_.size() > capacity_) {
        capacity_ = 2 * pixels_.size();
        pixel_buffer_ = device_.allocate(capacity_ * sizeof(cl_uint));
        value_buffer_ = device_.allocate(capacity_ * sizeof(cl_float4));
    }
    EventLog write;
    device_.compute_queue().enqueueWriteBuffer(pixel_buffer_, CL_FALSE, 0, pixels_.size() * sizeof(cl_uint),
                                               pixels_.data(), nullptr, write.add());
    device_.compute_queue().flush();
    device_.wait_for(write.last());
}

void Probes::decode(const Readback& found, std::vector<ProbeValue>& probes) {
    for (std::size_t i = 0; i < probes.size(); ++i) {
        const std::span<const float> values = found.as<float>().subspan(4 * i, 4);
        probes[i].result = {values[0], values[1], values[2]};
        probes[i].raw = values[3];
    }
}

}  // namespace ringscope::gpu
