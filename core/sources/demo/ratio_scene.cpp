#include "core/sources/demo/scene.h"

#include <utility>

namespace ringscope::demo {
namespace {

/// The two colours together are this many times as bright as the cell's sprite, at rest and in a response.
constexpr float fret_total_light = 0.9F;
constexpr float fret_resting_share = 0.45F;  ///< The acceptor's.
constexpr float fret_response_share = 0.2F;  ///< What a full response moves from the donor to the acceptor.
constexpr float fret_wave_frames = 150;

struct FretCell {
    Sprite shape;
    float delay;  ///< When the wave reaches it, as a fraction of the wave's period.
};

/// A flat cell with a few lobes and a bright middle.
Canvas paint_fret_cell(Size size, Spot centre, float radius, Dice& dice) {
    Canvas cell(size, centre, 2 * radius);
    const float brightness = dice.between(0.35F, 1);
    cell.glow(centre, radius, 0.6F * brightness);
    for (int lobe = 0; lobe < 6; ++lobe) {
        const Spot at = centre.moved(dice.between(0, full_turn), radius * dice.between(0.4F, 0.9F));
        cell.glow(at, radius * dice.between(0.5F, 0.9F), 0.2F * brightness);
    }
    return cell;
}

class RatioScene final : public Scene {
public:
    explicit RatioScene(Size size)
        : size_(size), half_{(size.width + 1) / 2, size.height}, levels_(size.pixels()) {
        Dice dice(6);
        const float scale = magnification(size);
        for (Layer& colour : colours_) colour = Layer(Canvas(half_, 0.03F));
        std::vector<Spot> taken;
        for (int i = 2 * population(size, 30); i > 0; --i) {
            const Spot centre = random_spot(half_, dice);
            const auto crowds = [&](Spot other) {
                return std::hypot(other.x - centre.x, other.y - centre.y) < 85 * scale;
            };
            if (std::ranges::any_of(taken, crowds)) continue;
            taken.push_back(centre);
            cells_.push_back(
                {Sprite(paint_fret_cell(half_, centre, scale * dice.between(28, 42), dice), half_),
                 0.6F * centre.y / static_cast<float>(size.height) + dice.between(0.05F, 0.15F)});
        }
    }

    Illumination illuminate(std::int64_t frame) override {
        for (Layer& colour : colours_) colour.wipe();
        const float now =
            static_cast<float>(frame % static_cast<std::int64_t>(fret_wave_frames)) / fret_wave_frames;
        for (const FretCell& cell : cells_) {
            const bool is_reached = now >= cell.delay || static_cast<float>(frame) >= fret_wave_frames;
            const float age = is_reached ? 12 * std::fmod(now - cell.delay + 1, 1.0F) : 0;
            const float share = fret_resting_share + fret_response_share * age * std::exp(1 - age);
            colours_[0].add(cell.shape, fret_total_light * share);
            colours_[1].add(cell.shape, fret_total_light * (1 - share));
        }
        const auto width = static_cast<std::size_t>(size_.width);
        const auto left = static_cast<std::size_t>(half_.width);
        for (std::size_t y = 0; std::cmp_less(y, size_.height); ++y) {
            Level* row = &levels_[y * width];
            std::copy_n(&colours_[0].levels()[y * left], left, row);
            std::copy_n(&colours_[1].levels()[y * left], width - left, row + left);
        }
        return {levels_, {}};
    }

    Tint tint() const override { return {256, 256, 60}; }

private:
    Size size_;
    Size half_;
    std::array<Layer, 2> colours_;
    std::vector<FretCell> cells_;
    std::vector<Level> levels_;
};

}  // namespace

std::unique_ptr<Scene> make_ratio_scene(Size size) {
    return std::make_unique<RatioScene>(size);
}

}  // namespace ringscope::demo
