#pragma once

#include <optional>

#include "core/frame/image.h"
#include "core/sources/source.h"

namespace ringscope {

struct StampedImage {
    Image image;
    FrameStamp stamp;
};

/// Waits for the source's next frame and returns a copy; nothing at the end. It allocates, so it is for
/// what is read once, such as a dark frame.
std::optional<StampedImage> read_image(Source& source);

}  // namespace ringscope
