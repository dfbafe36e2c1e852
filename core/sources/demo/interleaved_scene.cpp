#include "core/sources/demo/scene.h"

namespace ringscope::demo {
namespace {

constexpr float violet_brightness = 0.75F;       ///< Of the blue frames'.
constexpr float violet_blood_signal = 0.7F;      ///< Likewise.
constexpr std::int64_t cortex_rest_frames = 64;  ///< A baseline of 30 sets sees only blood.
constexpr std::int64_t cortex_spell_frames = 36;

/// How much blood lies over each pixel, from 0 to 1.
Canvas paint_cortical_blood(Size size, Dice& dice) {
    const float scale = magnification(size);
    Canvas blood(size, 0.4F);
    blood.mottle(150 * scale, 0.1F, dice);
    for (int i = population(size, 9); i > 0; --i) {
        Stroke vessel{random_spot(size, dice),
                      dice.between(0, full_turn),
                      160 * scale,
                      9 * scale,
                      6 * scale,
                      1,
                      0.9F,
                      0.03F};
        Stroke branch = blood.draw(vessel, dice);
        branch.end_radius = 2 * scale;
        branch.end_light = 0.4F;
        blood.draw(branch, dice);
        branch.heading += dice.between(0.5F, 1);
        blood.draw(branch, dice);
    }
    return blood;
}

/// The change in the light where blood is thickest, from -1 to 1: two slow waves.
float blood_wave(std::int64_t frame) {
    const auto wave = [&](std::int64_t period) {
        return std::sin(full_turn * static_cast<float>(frame % period) / static_cast<float>(period));
    };
    return 0.6F * wave(44) + 0.4F * wave(118);
}

class InterleavedScene final : public Scene {
public:
    explicit InterleavedScene(Size size) {
        Dice dice(7);
        const float scale = magnification(size);
        Canvas pulsing = paint_cortical_blood(size, dice);
        Canvas resting(size, 0.55F);
        resting.mottle(60 * scale, 0.02F, dice);
        resting.vignette(0.5F);
        for (std::size_t i = 0; i < resting.light.size(); ++i) {
            resting.light[i] *= 1 - 0.5F * pulsing.light[i];
            pulsing.light[i] *= 0.2F * resting.light[i];
        }
        for (int i = population(size, 8); i > 0; --i)
            add_region(resting, scale * dice.between(90, 170), dice);
        blood_ = std::make_unique<Sprite>(pulsing, size);
        blue_ = Layer(resting);
        for (float& light : resting.light) light *= violet_brightness;
        violet_ = Layer(resting);
    }

    Illumination illuminate(std::int64_t frame) override {
        const bool is_blue = frame % 2 == 0;
        Layer& layer = is_blue ? blue_ : violet_;
        layer.wipe();
        layer.add(*blood_, blood_wave(frame) * (is_blue ? 1 : violet_brightness * violet_blood_signal));
        if (is_blue && frame >= cortex_rest_frames) add_calcium(frame - cortex_rest_frames);
        return {layer.levels(), {}};
    }

    Tint tint() const override { return {0, 256, 40}; }

private:
    void add_region(Canvas& resting, float radius, Dice& dice) {
        const Size size = resting.area.size();
        const Spot centre = random_spot(size, dice);
        Canvas region(size, centre, radius);
        visit_disc(region.area, centre, radius, [&](int x, int y, float d) {
            region.at(x, y) = 0.25F * (1 - d) * (1 - d) * resting.at(x, y);
        });
        regions_.emplace_back(region, size);
    }

    /// In each spell a few regions light up and fade.
    void add_calcium(std::int64_t frame) {
        const float age = 7 * static_cast<float>(frame % cortex_spell_frames) / cortex_spell_frames;
        const auto spell = static_cast<std::size_t>(frame / cortex_spell_frames);
        for (std::size_t i = 0; i < regions_.size(); ++i) {
            if (i == spell % regions_.size() || Dice(i, spell).chance(0.25F))
                blue_.add(regions_[i], age * std::exp(1 - age));
        }
    }

    Layer blue_;
    Layer violet_;
    std::unique_ptr<Sprite> blood_;
    std::vector<Sprite> regions_;
};

}  // namespace

std::unique_ptr<Scene> make_interleaved_scene(Size size) {
    return std::make_unique<InterleavedScene>(size);
}

}  // namespace ringscope::demo
