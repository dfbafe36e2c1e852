#pragma once

#include <cstddef>
#include <span>

#include "core/pipeline/result.h"
#include "gpu/present/contrast_state.h"

namespace ringscope::gpu {

/// Bytes of the kernels' Counts, with the Moments of `groups` work-groups if this type has any.
std::size_t summary_bytes(PixelType result, std::size_t groups);

/// Fills the histograms, the statistics and the counts of `into`, whose format is set, from those bytes.
void decode_summary(std::span<const std::byte> summary, PixelType raw, const Limits& limits,
                    Measurements& into);

}  // namespace ringscope::gpu
