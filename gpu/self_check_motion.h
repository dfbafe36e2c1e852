#pragma once

#include "core/pipeline/pipeline.h"

namespace ringscope::gpu {

/// Moves a spot by a known shift. Throws Error unless the pipeline finds that shift and moves the spot back.
void check_motion(Pipeline& pipeline, const TransferSettings& transfer);

}  // namespace ringscope::gpu
