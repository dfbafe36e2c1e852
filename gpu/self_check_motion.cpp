#include "gpu/self_check_motion.h"

#include <fmt/format.h>

#include <cmath>

#include "core/base/error.h"
#include "gpu/routes/standard_job.h"

namespace ringscope::gpu {
namespace {

constexpr FrameFormat spot_format{{262, 70}, {PixelType::float32, 32}};
constexpr Point spot_centre{130, 36};

/// A bell of height 100 and sigma 3.
Image moved_spot(double dx, double dy) {
    Image image(spot_format);
    auto value = image.samples<float>().begin();
    for (int y = 0; y < spot_format.size.height; ++y) {
        for (int x = 0; x < spot_format.size.width; ++x) {
            const double distance = std::hypot(x - spot_centre.x - dx, y - spot_centre.y - dy);
            *value++ = static_cast<float>(100 * std::exp(-distance * distance / 18));
        }
    }
    return image;
}

}  // namespace

void check_motion(Pipeline& pipeline, const TransferSettings& transfer) {
    constexpr double dx = 9.5;
    constexpr double dy = -2.25;
    pipeline.configure({.recipe = {.source = spot_format, .motion = Motion{}}, .transfer = transfer});
    Measurements last;
    for (const Image& frame : {moved_spot(0, 0), moved_spot(dx, dy)}) {
        pipeline.submit(fill_slot(*pipeline.slots(), frame), {.probes = {spot_centre}});
        last = pipeline.wait_for_result().measurements;
    }
    const Shift shift = last.shift.value();
    if (!(std::hypot(shift.dx - dx, shift.dy - dy) < 0.05))
        throw Error(fmt::format("wrong shift: {}, {}, not {}, {}", shift.dx, shift.dy, dx, dy));
    if (const float top = last.probes.at(0).result[0]; !(std::abs(top - 100) < 0.5F))
        throw Error(fmt::format("wrong moved value: {}, not 100", top));
}

}  // namespace ringscope::gpu
