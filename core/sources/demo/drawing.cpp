#include "core/sources/demo/drawing.h"

namespace ringscope::demo {
namespace {

constexpr float usual_pixels = 1024 * 768;

float eased(float fraction) {
    return fraction * fraction * (3 - 2 * fraction);
}

Rect square_within(Size frame, Spot centre, float reach) {
    const auto within = [](float value, int limit) { return std::clamp(static_cast<int>(value), 0, limit); };
    const int left = within(centre.x - reach, frame.width);
    const int top = within(centre.y - reach, frame.height);
    return {left, top, within(centre.x + reach + 1, frame.width) - left,
            within(centre.y + reach + 1, frame.height) - top};
}

}  // namespace

Dice::Dice(std::uint64_t seed, std::uint64_t second_seed) : state_(seed) {
    state_ = bits() + second_seed;
    state_ = bits();
}

std::uint64_t Dice::bits() {
    // The SplitMix64 generator.
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
}

float Dice::between(float lo, float hi) {
    return lo + (hi - lo) * static_cast<float>(bits() >> 40) * 0x1p-24F;
}

Spot random_spot(Size size, Dice& dice) {
    return {dice.between(0, static_cast<float>(size.width)),
            dice.between(0, static_cast<float>(size.height))};
}

float magnification(Size size) {
    return std::clamp(std::sqrt(static_cast<float>(size.pixels()) / usual_pixels), 0.4F, 1.6F);
}

int population(Size size, int usual) {
    const float scale = magnification(size);
    const float fields = static_cast<float>(size.pixels()) / (usual_pixels * scale * scale);
    return std::max(1, static_cast<int>(std::lround(static_cast<float>(usual) * std::min(fields, 16.0F))));
}

Canvas::Canvas(Size frame, float fill) : area{0, 0, frame.width, frame.height}, light(frame.pixels(), fill) {}

Canvas::Canvas(Size frame, Spot centre, float reach)
    : area(square_within(frame, centre, reach)), light(area.size().pixels()) {}

void Canvas::glow(Spot centre, float radius, float peak) {
    visit_disc(area, centre, radius, [&](int x, int y, float d) { at(x, y) += peak * (1 - d) * (1 - d); });
}

Stroke Canvas::draw(const Stroke& stroke, Dice& dice) {
    Stroke tip = stroke;
    float turn = 0;
    for (float done = 0; done < stroke.length;) {
        tip.radius = std::lerp(stroke.radius, stroke.end_radius, done / stroke.length);
        tip.light = std::lerp(stroke.light, stroke.end_light, done / stroke.length);
        visit_disc(area, tip.start, tip.radius,
                   [&](int x, int y, float d) { at(x, y) = std::max(at(x, y), tip.light * eased(1 - d)); });
        const float step = std::max(0.8F, tip.radius / 3);
        turn = 0.8F * turn + dice.between(-stroke.wander, stroke.wander);
        tip.heading += turn;
        tip.start = tip.start.moved(tip.heading, step);
        done += step;
    }
    return tip;
}

void Canvas::mottle(float period, float depth, Dice& dice) {
    const int step = std::max(2, static_cast<int>(period));
    const auto width = static_cast<std::size_t>(area.width);
    std::vector<float> weights(step);
    for (int i = 0; i < step; ++i) weights[i] = eased(static_cast<float>(i) / static_cast<float>(step));
    const auto random_row = [&] {
        std::vector<float> row(width + step);
        float right = dice.between(-depth, depth);
        for (std::size_t x = 0; x < width; x += step) {
            const float left = right;
            right = dice.between(-depth, depth);
            for (int i = 0; i < step; ++i) row[x + i] = left + (right - left) * weights[i];
        }
        return row;
    };
    std::vector<float> above;
    std::vector<float> below = random_row();
    for (int y = 0; y < area.height; ++y) {
        if (y % step == 0) {
            above.swap(below);
            below = random_row();
        }
        float* row = light.data() + y * width;
        const float weight = weights[y % step];
        for (std::size_t x = 0; x < width; ++x) row[x] += above[x] + (below[x] - above[x]) * weight;
    }
}

void Canvas::vignette(float falloff) {
    const float per_column = 2 / static_cast<float>(area.width);
    const float per_row = 2 / static_cast<float>(area.height);
    const int width = area.width;
    for (int y = 0; y < area.height; ++y) {
        float* row = &at(area.x, area.y + y);
        const float dy = (static_cast<float>(y) + 0.5F) * per_row - 1;
        for (int x = 0; x < width; ++x) {
            const float dx = (static_cast<float>(x) + 0.5F) * per_column - 1;
            row[x] *= 1 - falloff / 2 * (dx * dx + dy * dy);
        }
    }
}

std::vector<Level> Canvas::levels() const {
    std::vector<Level> result(light.size());
    std::transform(light.begin(), light.end(), result.begin(), level_of);
    return result;
}

Sprite::Sprite(const Canvas& canvas, Size frame) {
    const auto is_lit = [](float light) { return light > 0; };
    for (int y = 0; y < canvas.area.height; ++y) {
        const float* row = canvas.light.data() + static_cast<std::size_t>(y) * canvas.area.width;
        const float* end = row + canvas.area.width;
        const std::size_t row_start =
            static_cast<std::size_t>(canvas.area.y + y) * frame.width + canvas.area.x;
        for (const float* first = std::find_if(row, end, is_lit); first != end;) {
            const float* last = std::find_if_not(first, end, is_lit);
            runs.push_back({row_start + (first - row), static_cast<std::size_t>(last - first)});
            std::transform(first, last, std::back_inserter(levels), level_of);
            first = std::find_if(last, end, is_lit);
        }
    }
}

Layer::Layer(const Canvas& background)
    : area_(background.area), background_(background.levels()), current_(background_) {}

void Layer::wipe() {
    for (const Run& run : painted_) std::copy_n(&background_[run.first], run.length, &current_[run.first]);
    painted_.clear();
}

void Layer::add(const Sprite& sprite, float gain) {
    const auto factor = static_cast<int>(gain * 4096);
    const Level* from = sprite.levels.data();
    for (const Run& run : sprite.runs) {
        Level* to = &current_[run.first];
        for (std::size_t i = 0; i < run.length; ++i) {
            to[i] = static_cast<Level>(std::clamp(to[i] + (from[i] * factor >> 12), 0, brightest_level));
        }
        from += run.length;
    }
    painted_.insert(painted_.end(), sprite.runs.begin(), sprite.runs.end());
}

void Layer::stamp(Spot centre, float radius, float peak) {
    const Rect box = square_within(area_.size(), centre, radius);
    if (box.width == 0) return;
    const auto width = static_cast<std::size_t>(area_.width);
    const float peak_level = level_of(peak);
    visit_disc(area_, centre, radius, [&](int x, int y, float d) {
        Level& level = current_[y * width + x];
        level = std::max(level, static_cast<Level>(peak_level * (1 - d * d)));
    });
    for (int y = box.y; y < box.y + box.height; ++y) {
        painted_.push_back({y * width + box.x, static_cast<std::size_t>(box.width)});
    }
}

}  // namespace ringscope::demo
