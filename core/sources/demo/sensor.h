#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/frame/format.h"
#include "core/sources/demo/scene.h"

namespace ringscope::demo {

/// Turns light into a camera's noisy pixels, in one pass over the frame. The noise is read from a table that
/// fits the cache, at a new place for every stretch of pixels.
class Sensor {
public:
    Sensor(PixelFormat format, Tint tint);

    /// Successive frames differ, even at one pixel of eight bits.
    void expose(const Illumination& light, std::int64_t frame, std::span<std::byte> pixels) const;

private:
    void expose_baseline(const Illumination& light, std::int64_t frame, std::span<std::byte> pixels) const;
    void expose_avx2(const Illumination& light, std::int64_t frame, std::span<std::byte> pixels) const;
    void digitise(std::span<const Level> levels, std::byte* pixels) const;

    PixelFormat format_;
    Tint tint_;
    std::vector<std::int16_t> noise_;
};

}  // namespace ringscope::demo
