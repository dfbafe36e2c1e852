#include "core/sources/demo/scene.h"

namespace ringscope::demo {
namespace {

/// 45 beats a minute at the demo's usual rate. Each begins and ends at rest, and so does the movie.
constexpr std::int64_t frames_per_beat = 40;

/// From 0 at rest to 1: a quick contraction, and a slower relaxation.
float contraction_at(std::int64_t frame) {
    constexpr float begins = 10;
    constexpr float peaks = 16;
    constexpr float ends = 28;
    const auto now = static_cast<float>(frame % frames_per_beat);
    const float rise = now < peaks ? (now - begins) / (peaks - begins) : (ends - now) / (ends - peaks);
    return (1 - std::cos(full_turn / 2 * std::max(rise, 0.0F))) / 2;
}

struct Myocyte {
    Spot centre;
    float heading;
    float sarcomere;  ///< Pixels from one stripe to the next, at rest.
};

class BeatingScene final : public Scene {
public:
    explicit BeatingScene(Size size) {
        Dice dice(6);
        const float scale = magnification(size);
        Canvas dish(size, 0.1F);
        dish.mottle(150 * scale, 0.015F, dice);
        for (int i = population(size, 26); i > 0; --i) {
            const Myocyte cell{random_spot(size, dice), dice.between(0, 0.9F), scale * dice.between(9, 13)};
            for (const float along : {-4.0F, 0.0F, 4.0F})
                dish.glow(cell.centre.moved(cell.heading, along * cell.sarcomere), 4 * cell.sarcomere, 0.04F);
            cells_.push_back(cell);
        }
        dish.vignette(0.3F);
        layer_ = Layer(dish);
    }

    Illumination illuminate(std::int64_t frame) override {
        layer_.wipe();
        for (const Myocyte& cell : cells_) draw(cell, 1 - 0.05F * contraction_at(frame));
        return {layer_.levels(), {}};
    }

    Tint tint() const override { return {256, 150, 110}; }

private:
    /// Stripes across a spindle, which shortens toward its middle.
    void draw(const Myocyte& cell, float length) {
        constexpr int stripes_each_way = 8;
        Dice grain(8);
        for (int stripe = -stripes_each_way; stripe <= stripes_each_way; ++stripe) {
            const Spot middle =
                cell.centre.moved(cell.heading, static_cast<float>(stripe) * cell.sarcomere * length);
            const int dots_each_way = 7 - stripe * stripe / 12;
            for (int dot = -dots_each_way; dot <= dots_each_way; ++dot) {
                const float across = 0.3F * cell.sarcomere * static_cast<float>(dot);
                layer_.stamp(middle.moved(cell.heading + full_turn / 4, across),
                             0.8F + 0.25F * cell.sarcomere, grain.between(0.35F, 0.6F));
            }
        }
    }

    Layer layer_;
    std::vector<Myocyte> cells_;
};

}  // namespace

std::unique_ptr<Scene> make_beating_scene(Size size) {
    return std::make_unique<BeatingScene>(size);
}

}  // namespace ringscope::demo
