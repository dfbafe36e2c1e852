#include "core/figure/colouring.h"

#include <algorithm>
#include <cmath>

#include "core/settings/merged_channels.h"
#include "core/settings/per_channel.h"

namespace ringscope {

std::string quantity_of(const Settings& settings, std::size_t channel, bool before_operation) {
    if (settings.source.channel_count() > merged_channels(settings)) {
        if (!before_operation) return result_symbol(settings);
        if (settings.process.combination == Combination::ratio) return "Ratio";
    }
    const std::string quantity(
        info_of(before_operation ? Operation::none : settings.process.operation).axis_label);
    return merged_channels(settings) > 1 ? quantity + ", channel " + std::to_string(channel) : quantity;
}

Image added_colours(std::span<const ColouredImage> layers, Rgb empty) {
    const auto sum = [](int a, int b) { return static_cast<std::uint8_t>(std::min(a + b, 255)); };
    Image rgb(FrameFormat{layers.front().values.format.size, {PixelType::rgb8, 8}});
    const std::span<Rgb> pixels = rgb.samples<Rgb>();
    for (std::size_t i = 0; i < pixels.size(); ++i) {
        bool has_value = false;
        for (const auto& [values, key] : layers) {
            const double above = values.view().samples<float>()[i] - key.range.lo;
            if (std::isnan(above)) continue;
            const double span = key.range.hi - key.range.lo;
            const double level = span > 0 ? std::floor(above * 255 / span + 0.5) : above > 0 ? 255 : 0;
            const Rgb colour = key.colours[static_cast<std::size_t>(std::clamp(level, 0.0, 255.0))];
            pixels[i] = {sum(pixels[i].r, colour.r), sum(pixels[i].g, colour.g), sum(pixels[i].b, colour.b)};
            has_value = true;
        }
        if (!has_value) pixels[i] = empty;
    }
    return rgb;
}

}  // namespace ringscope
