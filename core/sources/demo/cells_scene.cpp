#include "core/sources/demo/scene.h"

namespace ringscope::demo {
namespace {

struct Neuron {
    Sprite shape;
    float firing_chance;  ///< In each spell.
    float decay_frames;
};

constexpr std::int64_t spell_frames = 14;
constexpr std::int64_t first_spell = 2;  // Fires just as a 30-frame baseline ends, and so sets the contrast.
constexpr std::int64_t spells_remembered = 7;

/// A ring of cytoplasm around a dark nucleus, and dendrites that fade out of the focal plane.
Canvas paint_neuron(Size size, Spot centre, float radius, Dice& dice) {
    Canvas canvas(size, centre, 7.5F * radius);
    const float axis = dice.between(0, full_turn);
    const int dendrites = static_cast<int>(dice.between(2, 5));
    for (int i = 0; i < dendrites; ++i) {
        const float heading = axis + full_turn * static_cast<float>(i) / static_cast<float>(dendrites);
        const float length = radius * (i == 0 ? dice.between(4, 6.5F) : dice.between(1.5F, 4));
        const Stroke trunk{centre.moved(heading, 0.6F * radius), heading, length / 5, 0.45F * radius,
                           std::max(1.3F, 0.17F * radius),       0.6F,    0.45F,      0.04F};
        Stroke branch = canvas.draw(trunk, dice);
        branch.length = 0.8F * length;
        branch.end_light = 0;
        canvas.draw(branch, dice);
        if (i == 0) canvas.draw(branch, dice);
    }
    const Spot along = Spot{}.moved(axis, 1);
    const float stretch = dice.between(1.05F, 1.5F);
    const float nucleus_depth = dice.between(0.35F, 0.75F);
    const Spot nucleus = centre.moved(dice.between(0, full_turn), 0.16F * radius);
    visit_disc(canvas.area, centre, 1.5F * radius, [&](int x, int y, float /*d*/) {
        const float dx = (static_cast<float>(x) - centre.x) / radius;
        const float dy = (static_cast<float>(y) - centre.y) / radius;
        const float u = dx * along.x + dy * along.y;
        const float v = dy * along.x - dx * along.y;
        const float body = std::clamp(1.9F - 1.6F * (u * u / stretch + v * v * stretch), 0.0F, 1.0F);
        canvas.at(x, y) = std::max(canvas.at(x, y), body * (0.85F + 0.12F * u + dice.between(-0.06F, 0.06F)));
    });
    visit_disc(canvas.area, nucleus, 0.66F * radius,
               [&](int x, int y, float d) { canvas.at(x, y) *= 1 - nucleus_depth * (1 - d * d); });
    return canvas;
}

Canvas paint_neuropil(Size size, float scale, Dice& dice) {
    Canvas canvas(size, 0.105F);
    canvas.mottle(170 * scale, 0.018F, dice);
    canvas.mottle(37 * scale, 0.009F, dice);
    canvas.mottle(11 * scale, 0.009F, dice);
    canvas.mottle(4 * scale, 0.011F, dice);
    for (int i = population(size, 1100); i > 0; --i) {
        const float radius = scale * dice.between(2, 4.5F);
        canvas.glow(random_spot(size, dice), radius, 0.015F / dice.between(0.12F, 1));
    }
    for (int i = population(size, 50); i > 0; --i) {
        const float radius = scale * dice.between(16, 28);
        canvas.glow(random_spot(size, dice), radius, dice.between(-0.025F, 0.04F));
    }
    // Blood absorbs the light, so vessels cast soft shadows.
    for (int i = population(size, 6); i > 0; --i) {
        Spot at = random_spot(size, dice);
        float heading = dice.between(0, full_turn);
        const float radius = scale * dice.between(8, 20);
        constexpr int steps = 90;
        for (int step = 0; step < steps; ++step) {
            const float depth = 0.2F * std::sin(full_turn / 2 * static_cast<float>(step) / steps);
            visit_disc(canvas.area, at, radius,
                       [&](int x, int y, float d) { canvas.at(x, y) *= 1 - depth * (1 - d) * (1 - d); });
            heading += dice.between(-0.17F, 0.17F);
            at = at.moved(heading, 0.4F * radius);
        }
    }
    return canvas;
}

class CellsScene final : public Scene {
public:
    explicit CellsScene(Size size) {
        Dice dice(1);
        const float scale = magnification(size);
        Canvas resting = paint_neuropil(size, scale, dice);
        std::vector<Spot> taken;
        for (int i = population(size, 125); i > 0; --i) {
            const Spot centre = random_spot(size, dice);
            const auto crowds = [&](Spot other) {
                return std::hypot(other.x - centre.x, other.y - centre.y) < 30 * scale;
            };
            if (std::any_of(taken.begin(), taken.end(), crowds)) continue;
            taken.push_back(centre);
            add_neuron(resting, paint_neuron(size, centre, scale * dice.between(10, 15), dice), dice);
        }
        resting.vignette(0.4F);
        layer_ = Layer(resting);
    }

    Illumination illuminate(std::int64_t frame) override {
        layer_.wipe();
        for (std::size_t i = 0; i < neurons_.size(); ++i) {
            const float calcium = calcium_of(i, frame);
            if (calcium > 0.008F) layer_.add(neurons_[i].shape, 0.42F * std::tanh(calcium));
        }
        return {layer_.levels(), {}};
    }

    Tint tint() const override { return {0, 256, 40}; }

private:
    void add_neuron(Canvas& resting, const Canvas& neuron, Dice& dice) {
        const float brightness = 0.045F / dice.between(0.15F, 1);
        Sprite shape(neuron, resting.area.size());
        const Level* level = shape.levels.data();
        for (const Run& run : shape.runs) {
            for (std::size_t i = 0; i < run.length; ++i) {
                resting.light[run.first + i] += brightness / full_level * static_cast<float>(*level++);
            }
        }
        const float firing_chance = dice.between(0.03F, 0.16F);
        neurons_.push_back({std::move(shape), firing_chance, dice.between(9, 17)});
    }

    /// The sum of recent transients, each with a fast rise and a slow decay.
    float calcium_of(std::size_t index, std::int64_t frame) const {
        const Neuron& neuron = neurons_[index];
        const std::int64_t now = frame / spell_frames;
        float calcium = 0;
        for (std::int64_t spell = std::max(first_spell, now - spells_remembered); spell <= now; ++spell) {
            Dice dice(index, spell);
            const bool opening = spell == first_spell;
            if (!(opening ? index % 5 == 0 : dice.chance(neuron.firing_chance))) continue;
            const float onset = opening ? 0 : dice.between(0, spell_frames);
            const float age = static_cast<float>(frame - spell * spell_frames) - onset;
            if (age <= 0) continue;
            calcium +=
                dice.between(0.4F, 1.5F) * (1 - std::exp(-age / 1.5F)) * std::exp(-age / neuron.decay_frames);
        }
        return calcium;
    }

    Layer layer_;
    std::vector<Neuron> neurons_;
};

}  // namespace

std::unique_ptr<Scene> make_cells_scene(Size size) {
    return std::make_unique<CellsScene>(size);
}

}  // namespace ringscope::demo
