#pragma once

#include <cstddef>
#include <deque>
#include <memory>

#include "core/pipeline/job.h"
#include "gpu/operations/operands.h"
#include "gpu/transfer/device_ring.h"

namespace ringscope::gpu {

/// The newest raw frames, oldest first.
using RawHistory = std::deque<DeviceFrame>;

/// The part of a recipe that has a memory: correct, bin, average, and the operation up to its last step.
class Operator {
public:
    virtual ~Operator() = default;

    /// Takes in the newest frame of `raw`. The operands stay valid until the next call.
    virtual Operands advance(const RawHistory& raw, EventLog& log) = 0;
    virtual void restart_history() {}
    virtual void restart_baseline() {}
};

std::unique_ptr<Operator> make_operator(Device& device, const Recipe& recipe);

/// How many raw frames, the newest included, the history must hold.
std::size_t raw_frames_needed(const Recipe& recipe);

struct OperatorMemory {
    std::size_t total_bytes = 0;
    std::size_t largest_buffer_bytes = 0;
};

/// What make_operator will allocate on the device.
OperatorMemory operator_memory(const Recipe& recipe);

}  // namespace ringscope::gpu
