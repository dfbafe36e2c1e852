#include <cmath>
#include <utility>
#include <vector>

#include "gpu/steps/step.h"

namespace ringscope::gpu {
namespace {

std::vector<float> grey_levels(const Recipe& recipe, const Image& image) {
    const Image part = recipe.crop ? cropped(image.view(), *recipe.crop) : image;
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

/// Cropped raw frames of any type to floats: (raw - dark) * mean(flat - dark) / (flat - dark), then the mean
/// of each bin x bin block. The dark and the gain go up once.
class Correction final : public Step {
public:
    Correction(Device& device, const StepSetup& setup)
        : device_(device),
          kernel_(device.kernel("correct")),
          raw_width_(setup.recipe.cropped_format().size.width),
          bin_(setup.recipe.bin),
          pixels_(setup.size().pixels()),
          offset_(static_cast<float>(setup.recipe.offset.value_or(0))),
          result_(device.allocate(setup.plane_bytes())) {
        const Recipe& recipe = setup.recipe;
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

    static void add_memory(const StepSetup& setup, DeviceMemory& memory) {
        const std::size_t unbinned_bytes = float_format(setup.recipe.cropped_format().size).bytes();
        if (setup.recipe.dark) memory.add(unbinned_bytes);
        if (setup.recipe.flat) memory.add(unbinned_bytes);
        memory.add(setup.plane_bytes());
    }

    void run(Planes& planes, const FrameContext& frame) override {
        device_.launch(kernel_, device_.groups_for(kernel_, pixels_), frame.log, planes.image.buffer,
                       std::exchange(planes.raw_offset_bytes, 0), planes.image.kernel_type(), raw_width_,
                       dark_, offset_, gain_, bin_, shrink_for(static_cast<int>(bin_ * bin_)), pixels_,
                       result_);
        planes.image = {result_};
    }

private:
    Device& device_;
    Kernel& kernel_;
    cl_uint raw_width_;
    cl_uint bin_;
    cl_uint pixels_;
    float offset_;
    cl::Buffer dark_;
    cl::Buffer gain_;
    cl::Buffer result_;
};

Recipe part_before_moving(Recipe recipe) {
    if (recipe.moves_frames()) recipe.bin = 1;
    return recipe;
}

Recipe part_after_moving(Recipe recipe) {
    recipe.dark = recipe.flat = nullptr;
    recipe.offset.reset();
    return recipe;
}

/// A Correction that does a part of what the recipe asks for.
template <Recipe (*Part)(Recipe)>
constexpr StepType correction_of_part{[](Device& device, const StepSetup& setup) {
                                          return make_step<Correction>(device, {Part(setup.recipe), 0, {}});
                                      },
                                      [](const StepSetup& setup, DeviceMemory& memory) {
                                          Correction::add_memory({Part(setup.recipe), 0, {}}, memory);
                                      }};

}  // namespace

extern const StepType correction_type = correction_of_part<part_before_moving>;
extern const StepType bin_type = correction_of_part<part_after_moving>;

}  // namespace ringscope::gpu
