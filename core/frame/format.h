#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/frame/geometry.h"

namespace ringscope {

enum class PixelType : std::uint8_t { mono8, mono16, int16, float32, rgb8 };

std::string_view name_of(PixelType type);
std::size_t bytes_per_pixel(PixelType type);
inline int channel_count(PixelType type) {
    return type == PixelType::rgb8 ? 3 : 1;
}

/// What `--format` names: mono12 is {mono16, 12}.
struct PixelFormat {
    PixelType type = PixelType::mono8;
    int significant_bits = 8;  ///< Per channel. Values are never shifted.

    /// `type` with all of its bits in use.
    static PixelFormat full(PixelType type);
    /// The values that the sensor can deliver. Floats have no such range.
    std::optional<Range> sensor_range() const;
    bool operator==(const PixelFormat&) const = default;
};

/// A frame in memory: rows top to bottom with no padding, host byte order, rgb8 as R, G, B.
struct FrameFormat {
    Size size;
    PixelFormat pixel;

    std::size_t row_bytes() const {
        return static_cast<std::size_t>(size.width) * bytes_per_pixel(pixel.type);
    }
    std::size_t bytes() const { return size.pixels() * bytes_per_pixel(pixel.type); }
    bool operator==(const FrameFormat&) const = default;
};

/// 268 megapixels: the largest scientific sensors have about 150, and byte offsets still fit 32 bits.
constexpr std::int64_t max_frame_pixels = std::int64_t{1} << 28;

/// Call before allocating for a size that a file or a user gave. Throws Error if it is empty or too large.
Size checked_frame_size(std::int64_t width, std::int64_t height);

}  // namespace ringscope
