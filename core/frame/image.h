#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/frame/format.h"

namespace ringscope {

/// Pixels that someone else owns.
struct ImageView {
    FrameFormat format;
    std::span<const std::byte> bytes;  ///< Exactly format.bytes().

    template <typename Sample>
    std::span<const Sample> samples() const {
        return {reinterpret_cast<const Sample*>(bytes.data()), bytes.size() / sizeof(Sample)};
    }
    /// The value of the pixel with this row-major index; for rgb8 the plain mean of its channels.
    double grey(std::size_t pixel) const;
};

/// Pixels in ordinary memory, for what is made once: dark frames, references, snapshots.
struct Image {
    FrameFormat format;
    std::vector<std::byte> bytes;

    Image() = default;
    explicit Image(const FrameFormat& frame_format) : format(frame_format), bytes(frame_format.bytes()) {}
    explicit Image(const ImageView& view)
        : format(view.format), bytes(view.bytes.begin(), view.bytes.end()) {}

    ImageView view() const { return {format, bytes}; }
    template <typename Sample>
    std::span<Sample> samples() {
        return {reinterpret_cast<Sample*>(bytes.data()), bytes.size() / sizeof(Sample)};
    }
};

/// Packs the rows of `area` at the start of `into`, which may be the image's own memory.
void pack_rows(const ImageView& image, const Rect& area, std::span<std::byte> into);

Image cropped(const ImageView& image, const Rect& area);

}  // namespace ringscope
