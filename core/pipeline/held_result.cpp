#include "core/pipeline/held_result.h"

#include <algorithm>
#include <limits>

namespace ringscope {

HeldResult::HeldResult(const FrameResult& result, bool is_raw)
    : snapshot_(Snapshot::of(result)),
      planes_(std::make_shared<std::vector<std::byte>>(result.planes.begin(), result.planes.end())),
      result_(result.picture.result),
      raw_(result.picture.raw),
      is_raw_(is_raw) {}

Picture HeldResult::picture() const {
    // The planes never change, so every picture of them may have a lease of its own.
    const auto pool = std::make_shared<SlotPool>(planes_);
    pool->offer(0, *planes_);
    return {result_, raw_, pool->try_take().value()};
}

Measurements HeldResult::measurements(std::span<const Point> probes) const {
    Measurements probed = snapshot_.measurements;
    probed.probes.clear();
    const std::vector<ImageView> channels = channels_in(snapshot_.values.view(), probed);
    const ImageView& values = channels.front();
    const Size size = values.format.size;
    for (const Point at : probes) {
        if (at.x < 0 || at.y < 0 || at.x >= size.width || at.y >= size.height) continue;
        const std::size_t pixel = static_cast<std::size_t>(at.y) * size.width + at.x;
        const auto grey = static_cast<float>(values.grey(pixel));
        ProbeValue probe{at, {grey}, is_raw_ ? grey : std::numeric_limits<float>::quiet_NaN()};
        if (values.format.pixel.type == PixelType::rgb8) {
            std::ranges::copy(values.samples<std::uint8_t>().subspan(3 * pixel, 3), probe.result.begin());
        }
        for (std::size_t channel = 0; channel < probed.merged.size(); ++channel)
            probe.channels.push_back(static_cast<float>(channels[channel].grey(pixel)));
        probed.probes.push_back(probe);
    }
    return probed;
}

}  // namespace ringscope
