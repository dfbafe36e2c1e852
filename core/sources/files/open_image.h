#pragma once

#include <filesystem>
#include <memory>

#include "core/sources/source.h"

namespace ringscope {

/// A PNG, JPEG or other single image that OpenCV decodes, as a source of one frame. Throws Error.
std::unique_ptr<Source> open_image(const std::filesystem::path& path);

}  // namespace ringscope
