#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "core/sources/demo/drawing.h"

namespace ringscope::demo {

/// What falls on the sensor during one frame.
struct Illumination {
    std::span<const Level> mean;
    /// Laser speckle's standard deviation at each pixel. Empty: there is only shot and read noise.
    std::span<const Level> speckle;
};

/// The red, green and blue of dim light, in 256ths; one of them is 256. Bright light tends to white.
using Tint = std::array<std::uint16_t, 3>;

class Scene {
public:
    virtual ~Scene() = default;
    /// Depends on `frame` alone, not on earlier calls. Valid until the next call.
    virtual Illumination illuminate(std::int64_t frame) = 0;
    virtual Tint tint() const = 0;
};

/// Neurons with a calcium indicator. They rest for the first second, which gives dF/F a clean baseline.
std::unique_ptr<Scene> make_cells_scene(Size size);
/// The cells in an animal that breathes and twitches, so that they move by up to 10 pixels.
std::unique_ptr<Scene> make_moving_cells_scene(Size size);
/// Nematodes on agar, in dark field.
std::unique_ptr<Scene> make_motion_scene(Size size);
/// Raw laser speckle of a cortex. Flow blurs it inside the vessels, and the arteries pulse.
std::unique_ptr<Scene> make_speckle_scene(Size size);
/// Striped heart muscle cells that contract together, from rest.
std::unique_ptr<Scene> make_beating_scene(Size size);
/// Stained cells that drift through focus, with a few overexposed beads.
std::unique_ptr<Scene> make_focus_scene(Size size);
/// Cells with a FRET sensor behind an image splitter: the acceptor on the left, the donor on the right. A
/// wave raises their ratio from 0.8 to about 1.8, and leaves their sum as it is.
std::unique_ptr<Scene> make_ratio_scene(Size size);
/// A cortex in widefield, lit in blue on even frames and in violet on odd ones. Both have the same blood
/// signal, the violet ones 0.7 times as strongly. Only the blue ones have calcium, from frame 64 on.
std::unique_ptr<Scene> make_interleaved_scene(Size size);

}  // namespace ringscope::demo
