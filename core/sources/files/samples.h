#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "core/frame/format.h"

namespace ringscope {

/// How a file stores a pixel, and which of Ringscope's formats holds it.
struct SampleEncoding {
    enum class Kind : std::uint8_t { unsigned_integer, signed_integer, floating };
    Kind kind = Kind::unsigned_integer;
    int bits = 8;
    bool rgb = false;

    bool is_supported() const;
    PixelFormat pixel_format() const;
    /// Whether the stored samples are the format's own, so that they need no conversion.
    bool is_native() const;
    /// What the conversion loses, as a sentence; empty if nothing.
    std::string loss() const;
    std::string name() const;  ///< "16-bit signed integer", "8-bit RGB".
    bool operator==(const SampleEncoding&) const = default;
};

/// Every `step`-th sample of `stored` from the `first`. Samples of whole bytes are in host order; others
/// are packed, most significant bit first.
struct SampleRun {
    std::span<const std::byte> stored;
    std::size_t first = 0;
    std::size_t step = 1;
};

/// Converts one row of pixels, from one run or from three (red, green, blue), to the encoding's format.
void convert_row(const SampleEncoding& encoding, std::span<const SampleRun> runs, std::span<std::byte> into);

}  // namespace ringscope
