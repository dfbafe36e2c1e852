#pragma once

#include <array>
#include <cstdint>

#include "core/analysis/colour_map.h"
#include "gpu/present/contrast_state.h"
#include "kernels/interface.h"

namespace ringscope::gpu {

// Limits and colours in the form that kernels/frame.cl takes. Whatever can be worked out once, in double
// precision, is worked out here.

/// The offset by which the kernels see this type's values: 32768 for int16, else 0.
std::uint32_t bias_of(PixelType type);

/// The scales and the threshold for a result of this type; the rest is left for the caller.
kernels::FrameParams params_for(PixelType type, const Limits& limits);

using Palette = std::array<std::uint32_t, kernels::palette_size>;

std::uint32_t packed(Rgb colour);

/// `colours` has gamma applied. With `by_mean`, rgb8 is coloured by the mean of its channels.
Palette palette_for(PixelType type, const Limits& limits, const ColourMap& colours, bool by_mean);

}  // namespace ringscope::gpu
