#include "gpu/present/ratio_dimmer.h"

#include <algorithm>
#include <functional>

#include "core/analysis/contrast.h"

namespace ringscope::gpu {

RatioDimmer::RatioDimmer(Device& device, Size size, std::size_t picture_bytes)
    : device_(device),
      kernel_(device.kernel("dim_picture", {}, "channel_pictures")),
      format_(float_format(size)),
      picture_bytes_(picture_bytes),
      undimmed_(device.allocate(picture_bytes)) {}

void RatioDimmer::dim(const cl::Buffer& first, const cl::Buffer& second, const cl::Buffer& image,
                      StageLogs& logs) {
    if (!brightest_) take_brightest(first, second, logs.reads);
    // An even sum has no limit, and is shown in full if it is positive.
    constexpr double no_dimming = 1e30;
    const auto gain = static_cast<float>(brightest_ ? 1 / *brightest_ : no_dimming);
    const auto words = static_cast<cl_uint>(picture_bytes_ / sizeof(cl_uchar4));
    device_.launch(kernel_, device_.groups_for(kernel_, words), logs.paints(), undimmed_, first, second, gain,
                   static_cast<cl_uint>(format_.size.pixels()), words, image);
}

void RatioDimmer::take_brightest(const cl::Buffer& first, const cl::Buffer& second, EventLog& reads) {
    Image sum(format_);
    const std::span<float> sums = sum.samples<float>();
    for (const cl::Buffer* channel : {&first, &second}) {
        scratch_.download(device_, *channel, format_.bytes(), reads);
        device_.compute_queue().flush();
        device_.wait_for(reads.last());
        std::ranges::transform(sums, scratch_.as<float>(), sums.begin(), std::plus());
    }
    if (const std::optional<Range> range = auto_contrast(sum.view()); range && range->hi > 0)
        brightest_ = range->hi;
}

}  // namespace ringscope::gpu
