#pragma once

#include <vector>

#include "core/base/clock.h"
#include "gpu/device/opencl.h"

namespace ringscope::gpu {

/// The commands of one stage of one frame, and any host work that belongs to it.
class EventLog {
public:
    /// Where an enqueue call puts its event.
    cl::Event* add() { return &events_.emplace_back(); }
    void add_host_time(Milliseconds time) { host_ += time; }

    bool empty() const { return events_.empty(); }
    const cl::Event& last() const { return events_.back(); }

    /// How long the commands ran, without their time in the queue. All of them must be complete.
    Milliseconds duration() const {
        std::chrono::nanoseconds total{};
        for (const cl::Event& event : events_) {
            const cl_ulong start = event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
            const cl_ulong end = event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
            if (end > start) total += std::chrono::nanoseconds(end - start);
        }
        return host_ + total;
    }

private:
    std::vector<cl::Event> events_;
    Milliseconds host_{};
};

}  // namespace ringscope::gpu
