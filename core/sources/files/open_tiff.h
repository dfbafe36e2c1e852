#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "core/sources/source.h"

namespace ringscope {

/// Which of a file's channels and stage positions to play. Empty: the first, with a notice if there are more.
struct PlaneChoice {
    std::optional<int> channel;
    std::optional<int> position;
};

/// One TIFF (or the OME-TIFF set that it belongs to) as a seekable source with a known number of frames.
/// It is streamed, never loaded whole. A truncated file gives its whole frames and a notice.
/// Throws Error, naming the cause; also if not even one frame is whole.
std::unique_ptr<Source> open_tiff(const std::filesystem::path& path, const PlaneChoice& choice = {});

}  // namespace ringscope
