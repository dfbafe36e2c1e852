#include "core/sources/demo/scene.h"

namespace ringscope::demo {
namespace {

/// How far the tissue has moved, within 10 pixels on each axis: it drifts, breathes, and now and then
/// twitches.
Spot tissue_shift(std::int64_t frame) {
    const auto wave = [frame](std::int64_t period) {
        return std::sin(full_turn * static_cast<float>(frame % period) / static_cast<float>(period));
    };
    const Spot shift = Spot{2 * wave(701), 2 * wave(1103)}.moved(1, 2 * wave(19));
    constexpr std::int64_t twitch_frames = 45;
    if (frame < twitch_frames) return shift;
    Dice dice(7, frame / twitch_frames);
    const float age = static_cast<float>(frame % twitch_frames) - dice.between(0, 15);
    const float heading = dice.between(0, full_turn);
    return age < 0 ? shift : shift.moved(heading, dice.between(2, 6) * std::exp(-age / 6));
}

/// A window that moves over a larger field of the cells.
class MovingCellsScene final : public Scene {
public:
    explicit MovingCellsScene(Size size)
        : size_(size),
          field_size_{size.width + 2 * margin, size.height + 2 * margin},
          field_(make_cells_scene(field_size_)),
          view_(size.pixels()) {}

    Illumination illuminate(std::int64_t frame) override {
        const Spot shift = tissue_shift(frame);
        const auto left = static_cast<int>(std::lround((margin - shift.x) * steps));
        const auto top = static_cast<int>(std::lround((margin - shift.y) * steps));
        const std::size_t stride = field_size_.width;
        const Level* const first =
            field_->illuminate(frame).mean.data() + top / steps * stride + left / steps;
        const auto between = [](int a, int b, int share) { return a * (steps - share) + b * share; };
        const std::size_t width = size_.width;
        for (int y = 0; y < size_.height; ++y) {
            const Level* const upper = first + y * stride;
            const Level* const lower = upper + stride;
            Level* const row = view_.data() + y * width;
            for (std::size_t x = 0; x < width; ++x) {
                const int level = between(between(upper[x], upper[x + 1], left % steps),
                                          between(lower[x], lower[x + 1], left % steps), top % steps);
                row[x] = static_cast<Level>(level / (steps * steps));
            }
        }
        return {view_, {}};
    }

    Tint tint() const override { return field_->tint(); }

private:
    static constexpr int margin = 12;
    static constexpr int steps = 128;  ///< In a pixel.

    Size size_;
    Size field_size_;
    std::unique_ptr<Scene> field_;
    std::vector<Level> view_;
};

}  // namespace

std::unique_ptr<Scene> make_moving_cells_scene(Size size) {
    return std::make_unique<MovingCellsScene>(size);
}

}  // namespace ringscope::demo
