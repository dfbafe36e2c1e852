#pragma once

#include "core/pipeline/job.h"
#include "gpu/device/device.h"

namespace ringscope::gpu {

/// Throws Error, with the sizes and a remedy, if the job's buffers cannot fit the device. It allocates
/// nothing.
void check_memory(const Device& device, const Job& job);

}  // namespace ringscope::gpu
