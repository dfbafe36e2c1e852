#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "core/analysis/colour_map.h"

namespace ringscope {

constexpr std::size_t max_lut_bytes = std::size_t{1} << 20;

/// The contents of an ImageJ .lut: 768 raw bytes, an NIH Image table, or 256 rows of text.
/// Throws an Error whose message is the cause alone, for the caller to put after the file's name.
ColourMap parse_lut(std::string_view bytes);

/// Stretches 1 to 256 colours as ImageJ does: colour k lands on entry 256 k / n, and the last is held.
ColourMap stretch_colours(std::span<const Rgb> colours);

}  // namespace ringscope
