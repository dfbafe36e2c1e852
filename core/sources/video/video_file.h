#pragma once

#include <memory>
#include <stop_token>

#include "core/settings/settings.h"
#include "core/sources/source.h"

namespace ringscope {

/// Opens a video file, with exact seeking. Throws Error if it is missing, empty or not a video.
std::unique_ptr<Source> open_video_file(const SourceSettings& settings, const std::stop_token& stop = {});

}  // namespace ringscope
