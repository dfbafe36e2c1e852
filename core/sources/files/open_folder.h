#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>

#include "core/sources/files/open_tiff.h"

namespace ringscope {

/// A folder's images and stacks, one after another in natural order; other files are ignored. Channels and
/// positions that the names or an OME description tell apart are chosen, not played. Throws Error.
std::unique_ptr<Source> open_folder(const std::filesystem::path& folder, const PlaneChoice& choice = {},
                                    const std::stop_token& stop = {});

}  // namespace ringscope
