#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "core/frame/image.h"

namespace ringscope::test {

inline Image filled(Size size, float value) {
    Image image(FrameFormat{size, PixelFormat::full(PixelType::float32)});
    std::ranges::fill(image.samples<float>(), value);
    return image;
}

/// Soft spots, 50 high on a level of 100, that have moved by exactly (dx, dy).
inline Image spots(Size size, double dx = 0, double dy = 0) {
    constexpr int margin = 32;
    constexpr int reach = 9;
    Image image = filled(size, 100);
    float* const values = image.samples<float>().data();
    std::mt19937 random(1);
    const auto along = [&](int length) {
        return static_cast<double>(random() % 4096) / 4096 * (length + 2 * margin) - margin;
    };
    for (int i = (size.width + 2 * margin) * (size.height + 2 * margin) / 60; i > 0; --i) {
        const double centre_x = along(size.width) + dx;
        const double centre_y = along(size.height) + dy;
        const auto near_x = static_cast<int>(centre_x);
        const auto near_y = static_cast<int>(centre_y);
        for (int y = std::max(0, near_y - reach); y < std::min(size.height, near_y + reach + 1); ++y) {
            for (int x = std::max(0, near_x - reach); x < std::min(size.width, near_x + reach + 1); ++x) {
                const double distance = std::hypot(x - centre_x, y - centre_y);
                values[y * size.width + x] += static_cast<float>(50 * std::exp(-distance * distance / 8));
            }
        }
    }
    return image;
}

}  // namespace ringscope::test
