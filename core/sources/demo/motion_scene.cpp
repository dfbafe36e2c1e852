#include "core/sources/demo/scene.h"

namespace ringscope::demo {
namespace {

/// Every part of a worm follows its head along one wavy track, which winds around a circle.
struct Worm {
    Spot home;
    float orbit;
    float length;
    float speed;  ///< Pixels a frame; negative: clockwise.
    float phase;

    Spot track(double distance) const {
        const auto angle = [&](double period) {
            return static_cast<float>(std::fmod(distance / period + phase, 1.0)) * full_turn;
        };
        const float wave = 0.075F * length * std::sin(angle(0.58 * length));
        const float meander = 0.2F * orbit * std::sin(angle(3.7 * orbit));
        return home.moved(angle(full_turn * orbit), orbit + wave + meander);
    }
};

class MotionScene final : public Scene {
public:
    explicit MotionScene(Size size) {
        Dice dice(2);
        const float scale = magnification(size);
        Canvas agar(size, 0.11F);
        agar.mottle(210 * scale, 0.02F, dice);
        agar.mottle(23 * scale, 0.005F, dice);
        agar.mottle(5 * scale, 0.007F, dice);
        for (int i = population(size, 260); i > 0; --i) {
            const float radius = scale * dice.between(1.5F, 5);
            agar.glow(random_spot(size, dice), radius, 0.03F / dice.between(0.08F, 1));
        }
        for (int i = population(size, 9); i > 0; --i) {
            const Spot spot = random_spot(size, dice);
            const Spot home{0.7F * spot.x + 0.15F * static_cast<float>(size.width),
                            0.7F * spot.y + 0.15F * static_cast<float>(size.height)};
            const float direction = i % 2 == 0 ? 1 : -1;
            worms_.push_back({home, scale * dice.between(120, 260), scale * dice.between(110, 230),
                              direction * scale * dice.between(0.8F, 2.2F), dice.between(0, 1)});
            leave_trail(agar, worms_.back());
        }
        agar.vignette(0.35F);
        layer_ = Layer(agar);
    }

    Illumination illuminate(std::int64_t frame) override {
        layer_.wipe();
        for (const Worm& worm : worms_) draw(worm, frame);
        return {layer_.levels(), {}};
    }

    Tint tint() const override { return {256, 230, 170}; }

private:
    static void leave_trail(Canvas& agar, const Worm& worm) {
        const float radius = 0.03F * worm.length;
        for (int step = 0; step < 500; ++step) {
            agar.glow(worm.track(0.4 * radius * (step - 250)), radius,
                      0.008F * std::sin(full_turn * static_cast<float>(step) / 1000));
        }
    }

    void draw(const Worm& worm, std::int64_t frame) {
        constexpr int segments = 130;
        const double head = static_cast<double>(frame) * worm.speed;
        Dice granules(7);
        for (int i = 0; i < segments; ++i) {
            const float along = (static_cast<float>(i) + 0.5F) / segments;
            const float girth = std::sqrt(std::sin(full_turn / 2 * along) * (1 - 0.5F * along * along));
            const float gut = along > 0.18F && along < 0.85F ? granules.between(0.05F, 0.25F) : 0;
            const Spot at = worm.track(head - std::copysign(along * worm.length, worm.speed));
            const float radius = 0.8F + 0.036F * worm.length * girth;
            layer_.stamp(at, radius, 0.38F);
            layer_.stamp(at.moved(granules.between(0, full_turn), 0.25F * radius), 0.55F * radius,
                         0.4F + gut);
        }
    }

    Layer layer_;
    std::vector<Worm> worms_;
};

}  // namespace

std::unique_ptr<Scene> make_motion_scene(Size size) {
    return std::make_unique<MotionScene>(size);
}

}  // namespace ringscope::demo
