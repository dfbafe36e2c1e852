#include "core/sources/demo/scene.h"

namespace ringscope::demo {
namespace {

constexpr std::size_t blur_steps = 4;
constexpr std::int64_t drift_frames = 240;

/// A spread cell: a bright nucleus, and filaments that radiate from beside it.
void add_stained_cell(Canvas& slide, Spot centre, float scale, Dice& dice) {
    const float reach = scale * dice.between(75, 115);
    const float axis = dice.between(0, full_turn);
    Canvas cell(slide.area.size(), centre, 1.5F * reach);
    for (int i = 0; i < 70; ++i) {
        const float heading = dice.between(0, full_turn);
        const float length = reach * (0.8F + 0.35F * std::cos(2 * (heading - axis))) * dice.between(0.7F, 1);
        const float radius = std::max(1.1F, 1.4F * scale);
        cell.draw({centre.moved(heading + dice.between(-1, 1), 0.2F * reach), heading, length, radius, radius,
                   dice.between(0.1F, 0.3F), 0.04F, 0.025F},
                  dice);
    }
    for (const float shift : {-0.35F, 0.35F})
        cell.glow(centre.moved(axis, shift * reach), 0.8F * reach, 0.07F);
    visit_disc(cell.area, centre, 0.24F * reach, [&](int x, int y, float d) {
        cell.at(x, y) = std::lerp(0.42F + dice.between(-0.04F, 0.04F), cell.at(x, y), d * d * d);
    });
    for (int i = 0; i < 3; ++i) {
        const float heading = dice.between(0, full_turn);
        cell.glow(centre.moved(heading, reach * dice.between(0.03F, 0.15F)), 0.05F * reach, 0.25F);
    }
    for (int y = cell.area.y; y < cell.area.y + cell.area.height; ++y) {
        for (int x = cell.area.x; x < cell.area.x + cell.area.width; ++x) slide.at(x, y) += cell.at(x, y);
    }
}

/// A 1-2-1 filter over pixels `gap` apart, in both directions. Doubling the gap each time doubles the blur.
std::vector<Level> defocused(const std::vector<Level>& sharp, Size size, int gap) {
    const auto row_of = [&](int y) {
        return sharp.data() + static_cast<std::size_t>(std::clamp(y, 0, size.height - 1)) * size.width;
    };
    const auto filter = [&](const Level* before, const Level* middle, const Level* after, Level* to) {
        for (int x = 0; x < size.width; ++x)
            to[x] = static_cast<Level>((before[x] + 2 * middle[x] + after[x]) / 4);
    };
    std::vector<Level> result(sharp.size());
    std::vector<Level> padded(size.width + 2 * gap);
    Level* row = padded.data() + gap;
    for (int y = 0; y < size.height; ++y) {
        filter(row_of(y - gap), row_of(y), row_of(y + gap), row);
        std::fill_n(row - gap, gap, row[0]);
        std::fill_n(row + size.width, gap, row[size.width - 1]);
        filter(row - gap, row, row + gap, &result[static_cast<std::size_t>(y) * size.width]);
    }
    return result;
}

class FocusScene final : public Scene {
public:
    explicit FocusScene(Size size) : blend_(size.pixels()) {
        Dice dice(4);
        const float scale = magnification(size);
        Canvas slide(size, 0.06F);
        slide.mottle(200 * scale, 0.008F, dice);
        std::vector<Spot> taken;
        for (int i = population(size, 60); i > 0; --i) {
            const Spot centre = random_spot(size, dice);
            const auto crowds = [&](Spot other) {
                return std::hypot(other.x - centre.x, other.y - centre.y) < 140 * scale;
            };
            if (std::any_of(taken.begin(), taken.end(), crowds)) continue;
            taken.push_back(centre);
            add_stained_cell(slide, centre, scale, dice);
        }
        slide.vignette(0.3F);
        for (int i = population(size, 7); i > 0; --i) {
            const float radius = scale * dice.between(6, 12);
            slide.glow(random_spot(size, dice), radius, 3);
        }
        stack_.push_back(slide.levels());
        for (std::size_t i = 0; i < blur_steps; ++i) stack_.push_back(defocused(stack_.back(), size, 1 << i));
    }

    Illumination illuminate(std::int64_t frame) override {
        const float phase = full_turn * static_cast<float>(frame % drift_frames) / drift_frames;
        const float depth = (1 - std::cos(phase)) / 2 * blur_steps;
        const std::size_t nearer = std::min(static_cast<std::size_t>(depth), blur_steps - 1);
        const auto weight = static_cast<Level>((depth - static_cast<float>(nearer)) * 32'767);
        std::transform(stack_[nearer].begin(), stack_[nearer].end(), stack_[nearer + 1].begin(),
                       blend_.begin(), [weight](Level sharper, Level softer) {
                           return static_cast<Level>(
                               sharper + (static_cast<Level>(softer - sharper) * weight >> 16) * 2);
                       });
        return {blend_, {}};
    }

    Tint tint() const override { return {20, 170, 256}; }

private:
    std::vector<std::vector<Level>> stack_;  ///< From sharp to most blurred.
    std::vector<Level> blend_;
};

}  // namespace

std::unique_ptr<Scene> make_focus_scene(Size size) {
    return std::make_unique<FocusScene>(size);
}

}  // namespace ringscope::demo
