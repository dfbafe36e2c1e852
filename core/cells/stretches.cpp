#include "core/cells/stretches.h"

#include <algorithm>

#include "core/cells/cell_images.h"

namespace ringscope {
namespace {

Stretches::Stretch joined_stretch(const Stretches::Stretch& first, const Stretches::Stretch& second) {
    const std::int64_t frames = first.frames + second.frames;
    const double share = static_cast<double>(first.frames) / static_cast<double>(frames);
    const cv::Mat1f a = cells::as_mat(*first.mean);
    const cv::Mat1f b = cells::as_mat(*second.mean);
    auto mean = std::make_shared<Image>(first.mean->format);
    cv::Mat1f into = cells::as_mat(*mean);
    cv::addWeighted(a, share, b, 1 - share, 0, into);
    a.copyTo(into, ~cells::finite_in(b));
    b.copyTo(into, ~cells::finite_in(a));
    return {std::move(mean), frames};
}

}  // namespace

Stretches::Stretches(Size size, std::optional<std::int64_t> movie_frames) {
    constexpr std::size_t budget_bytes = std::size_t{128} << 20;
    capacity_ = std::clamp<std::int64_t>(
        static_cast<std::int64_t>(budget_bytes / (size.pixels() * sizeof(float))), 16, 100);
    // Each stretch is a transfer from the device, which a live source should not pay for every frame.
    wanted_frames_ =
        movie_frames ? std::max<std::int64_t>(1, (*movie_frames + capacity_ - 1) / capacity_) : 3;
}

void Stretches::add(Image mean, std::int64_t frames) {
    stretches_.push_back({std::make_shared<const Image>(std::move(mean)), frames});
    if (std::ssize(stretches_) <= capacity_) return;
    const auto pair_frames = [](auto first) { return first[0].frames + first[1].frames; };
    auto shortest = stretches_.begin();
    for (auto first = shortest; first + 1 != stretches_.end(); ++first) {
        if (pair_frames(first) < pair_frames(shortest)) shortest = first;
    }
    *shortest = joined_stretch(shortest[0], shortest[1]);
    wanted_frames_ = std::max(wanted_frames_, shortest->frames);
    stretches_.erase(shortest + 1);
}

std::int64_t Stretches::frames() const {
    std::int64_t total = 0;
    for (const Stretch& stretch : stretches_) total += stretch.frames;
    return total;
}

}  // namespace ringscope
