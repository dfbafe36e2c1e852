#include "core/sources/demo/scene.h"

namespace ringscope::demo {
namespace {

constexpr float tissue_contrast = 0.3F;
constexpr std::int64_t heartbeat_frames = 25;

/// Paints how much a vessel and its branches blur the speckle, from 0 to 1. Wider vessels flow faster.
void grow_vessel(Canvas& blur, Stroke vessel, float scale, Dice& dice) {
    const auto blur_of = [&](float radius) { return std::min(0.8F, 0.3F + 0.045F * radius / scale); };
    vessel.length = scale * dice.between(35, 75) + 3 * vessel.radius;
    vessel.end_radius = 0.92F * vessel.radius;
    vessel.light = blur_of(vessel.radius);
    const bool is_last = vessel.radius < 2.6F * scale;
    vessel.end_light = is_last ? 0 : blur_of(vessel.end_radius);
    Stroke trunk = blur.draw(vessel, dice);
    if (is_last) return;
    Stroke branch = trunk;
    const float side = dice.chance(0.5F) ? 1 : -1;
    branch.heading += side * dice.between(0.6F, 1.2F);
    branch.radius *= dice.between(0.4F, 0.65F);
    trunk.heading -= side * 0.2F;
    trunk.radius *= 0.88F;
    grow_vessel(blur, branch, scale, dice);
    grow_vessel(blur, trunk, scale, dice);
}

/// Trees that enter from the top edge, or from the bottom one.
Canvas paint_vessels(Size size, bool from_top, float radius, Dice& dice) {
    Canvas blur(size);
    const float scale = magnification(size);
    const int trees = population(size, 3);
    for (int i = 0; i < trees; ++i) {
        const float across = (static_cast<float>(i) + (from_top ? 0.3F : 0.65F)) / static_cast<float>(trees);
        const Spot root{across * static_cast<float>(size.width),
                        from_top ? 0 : static_cast<float>(size.height)};
        const float heading = full_turn * ((from_top ? 0.25F : 0.75F) + dice.between(-0.04F, 0.04F));
        grow_vessel(blur, {.start = root, .heading = heading, .radius = radius * scale, .wander = 0.015F},
                    scale, dice);
    }
    return blur;
}

class SpeckleScene final : public Scene {
public:
    explicit SpeckleScene(Size size) {
        Dice dice(3);
        const float scale = magnification(size);
        const Canvas veins = paint_vessels(size, true, 20, dice);
        Canvas arteries = paint_vessels(size, false, 13, dice);
        Canvas mean(size, 0.36F);
        mean.mottle(140 * scale, 0.03F, dice);
        mean.vignette(0.45F);
        Canvas spread(size, tissue_contrast);
        spread.mottle(90 * scale, 0.025F, dice);
        for (std::size_t i = 0; i < mean.light.size(); ++i) {
            const float blur = std::max(veins.light[i], arteries.light[i]);
            mean.light[i] *= 1 - 0.2F * blur;
            spread.light[i] *= mean.light[i] * (1 - blur);
            arteries.light[i] *= spread.light[i];
        }
        mean_ = mean.levels();
        spread_ = Layer(spread);
        pulse_ = std::make_unique<Sprite>(arteries, size);
    }

    Illumination illuminate(std::int64_t frame) override {
        const float phase = static_cast<float>(frame % heartbeat_frames) / heartbeat_frames;
        spread_.wipe();
        spread_.add(*pulse_, -6 * phase * std::exp(-6 * phase));
        return {mean_, spread_.levels()};
    }

    Tint tint() const override { return {256, 0, 0}; }

private:
    std::vector<Level> mean_;
    Layer spread_;
    std::unique_ptr<Sprite> pulse_;
};

}  // namespace

std::unique_ptr<Scene> make_speckle_scene(Size size) {
    return std::make_unique<SpeckleScene>(size);
}

}  // namespace ringscope::demo
