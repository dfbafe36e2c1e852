#include "gpu/operations/correction.h"

#include <cmath>
#include <vector>

namespace ringscope::gpu {
namespace {

Image cropped_like(const Recipe& recipe, const Image& image) {
    return recipe.crop ? cropped(image.view(), *recipe.crop) : image;
}

std::vector<float> grey_levels(const Recipe& recipe, const Image& image) {
    const Image part = cropped_like(recipe, image);
    const ImageView view = part.view();
    std::vector<float> levels(view.format.size.pixels());
    for (std::size_t i = 0; i < levels.size(); ++i) levels[i] = static_cast<float>(view.grey(i));
    return levels;
}

/// mean(flat - dark) / (flat - dark), or 0 where that is not positive. The mean is of the finite values.
std::vector<float> gain_of(std::vector<float> flat, const std::vector<float>& dark, double offset) {
    const auto response = [&](std::size_t i) { return flat[i] - (dark.empty() ? offset : double{dark[i]}); };
    double sum = 0;
    double count = 0;
    for (std::size_t i = 0; i < flat.size(); ++i) {
        if (!std::isfinite(response(i))) continue;
        sum += response(i);
        ++count;
    }
    for (std::size_t i = 0; i < flat.size(); ++i) {
        flat[i] = response(i) <= 0 ? 0.0F : static_cast<float>(sum / count / response(i));
    }
    return flat;
}

}  // namespace

Correction::Correction(Device& device, const Recipe& recipe)
    : device_(device),
      kernel_(device.kernel("correct")),
      raw_width_(recipe.cropped_format().size.width),
      bin_(recipe.bin),
      pixels_(recipe.result_format().size.pixels()),
      offset_(static_cast<float>(recipe.offset.value_or(0))) {
    std::vector<float> dark;
    if (recipe.dark) {
        dark = grey_levels(recipe, *recipe.dark);
        dark_ = device.upload_once(std::as_bytes(std::span(dark)));
    }
    if (recipe.flat) {
        const std::vector<float> gain =
            gain_of(grey_levels(recipe, *recipe.flat), dark, recipe.offset.value_or(0));
        gain_ = device.upload_once(std::as_bytes(std::span(gain)));
    }
}

void Correction::run(const Plane& raw, const cl::Buffer& result, EventLog& log) {
    device_.launch(kernel_, device_.groups_for(kernel_, pixels_), log, raw.buffer, raw.kernel_type(),
                   raw_width_, dark_, offset_, gain_, bin_, shrink_for(static_cast<int>(bin_ * bin_)),
                   pixels_, result);
}

Plane upload_cropped(const Device& device, const Recipe& recipe, const Image& image) {
    const Image part = cropped_like(recipe, image);
    return {device.upload_once(part.bytes, buffer_bytes(part.format)), part.format.pixel.type};
}

}  // namespace ringscope::gpu
