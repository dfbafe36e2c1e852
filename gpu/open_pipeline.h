#pragma once

#include <memory>

#include "core/pipeline/pipeline.h"

namespace ringscope::gpu {

class GlShare;

/// A pipeline on OpenCL that picks its device and strategies from each job. With `gl`, it can write to GL
/// buffers; without, `gl` is unavailable.
std::unique_ptr<Pipeline> open_pipeline(std::shared_ptr<GlShare> gl = nullptr);

}  // namespace ringscope::gpu
