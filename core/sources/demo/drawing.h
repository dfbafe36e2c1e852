#pragma once

// What the demo's scenes are drawn with. A scene is painted once, in floats, and each frame then touches only
// the pixels that change.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <span>
#include <vector>

#include "core/frame/geometry.h"

namespace ringscope::demo {

/// Light in 14 bits. The bit above leaves room for overexposure and noise in 16-bit vector arithmetic.
using Level = std::int16_t;
constexpr int level_bits = 14;
constexpr int full_level = (1 << level_bits) - 1;
constexpr int brightest_level = 26'000;

constexpr float full_turn = 2 * std::numbers::pi_v<float>;

/// `light` is 1 at the sensor's maximum.
inline Level level_of(float light) {
    return static_cast<Level>(std::clamp(static_cast<int>(light * full_level), 0, brightest_level));
}

/// Random numbers that depend on the two seeds alone, whatever the standard library.
class Dice {
public:
    explicit Dice(std::uint64_t seed, std::uint64_t second_seed = 0);
    std::uint64_t bits();
    float between(float lo, float hi);
    bool chance(float probability) { return between(0, 1) < probability; }

private:
    std::uint64_t state_;
};

struct Spot {
    float x = 0;
    float y = 0;
    Spot moved(float heading, float distance) const {
        return {x + distance * std::cos(heading), y + distance * std::sin(heading)};
    }
};

Spot random_spot(Size size, Dice& dice);

/// How much larger than at 1024x768 things are drawn. Beyond its limits the field of view changes instead.
float magnification(Size size);
/// How many things fill a frame of this size as densely as `usual` fill the default one. At least 1.
int population(Size size, int usual);

/// Calls `visit(x, y, d)` for the pixels of `area` within `radius`; d is the squared distance, 1 at the rim.
template <typename Visit>
void visit_disc(const Rect& area, Spot centre, float radius, Visit visit) {
    const int left = std::max(area.x, static_cast<int>(centre.x - radius));
    const int right = std::min(area.x + area.width - 1, static_cast<int>(centre.x + radius));
    const int bottom = std::min(area.y + area.height - 1, static_cast<int>(centre.y + radius));
    const float inverse = 1 / (radius * radius);
    for (int y = std::max(area.y, static_cast<int>(centre.y - radius)); y <= bottom; ++y) {
        const float dy = static_cast<float>(y) - centre.y;
        for (int x = left; x <= right; ++x) {
            const float dx = static_cast<float>(x) - centre.x;
            const float d = (dx * dx + dy * dy) * inverse;
            if (d < 1) visit(x, y, d);
        }
    }
}

/// A fibre or a vessel that wanders and tapers.
struct Stroke {
    Spot start;
    float heading = 0;
    float length = 0;
    float radius = 1;
    float end_radius = 1;
    float light = 1;
    float end_light = 1;
    float wander = 0;  ///< The largest turn per step, in radians.
};

/// Part of a frame, being painted. Coordinates are the frame's.
struct Canvas {
    Rect area;
    std::vector<float> light;

    explicit Canvas(Size frame, float fill = 0);
    /// What the frame holds of the square within `reach` of `centre`.
    Canvas(Size frame, Spot centre, float reach);

    float& at(int x, int y) { return light[static_cast<std::size_t>(y - area.y) * area.width + x - area.x]; }

    /// Adds a soft round blob.
    void glow(Spot centre, float radius, float peak);
    /// Lightens to the stroke where that is brighter. Returns what is left of it at its end, to branch from.
    Stroke draw(const Stroke& stroke, Dice& dice);
    /// Adds smooth random hills and hollows, `period` pixels apart.
    void mottle(float period, float depth, Dice& dice);
    /// Darkens the corners by this fraction.
    void vignette(float falloff);
    std::vector<Level> levels() const;
};

/// Consecutive pixels of a frame.
struct Run {
    std::size_t first = 0;
    std::size_t length = 0;
};

/// The lit pixels of a canvas.
struct Sprite {
    std::vector<Run> runs;
    std::vector<Level> levels;
    Sprite(const Canvas& canvas, Size frame);
};

/// A frame of levels that can be painted over and wiped again, at the cost of the pixels painted.
class Layer {
public:
    Layer() = default;
    explicit Layer(const Canvas& background);

    void wipe();
    /// `gain` is from -1 to 1.
    void add(const Sprite& sprite, float gain);
    /// Lightens to a dome.
    void stamp(Spot centre, float radius, float peak);
    std::span<const Level> levels() const { return current_; }

private:
    Rect area_;
    std::vector<Level> background_;
    std::vector<Level> current_;
    std::vector<Run> painted_;
};

}  // namespace ringscope::demo
