#pragma once

#include "core/experiment/stream.h"

namespace ringscope {

/// Saves a figure of a source that has no end, in the background: its traces since the processing last
/// changed, beside a projection of the next 30 frames, or of those that come within two seconds. It replaces
/// an existing file. `rois` takes the place of PictureSettings::figure_rois. A Notice follows.
void save_live_figure(Stream& stream, const std::filesystem::path& path, std::vector<int> rois);

}  // namespace ringscope
