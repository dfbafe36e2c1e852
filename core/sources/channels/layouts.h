#pragma once

// The sources that open_channels chooses among. Each throws Error if its frames cannot be laid out that way.

#include <memory>
#include <vector>

#include "core/settings/settings.h"
#include "core/sources/source.h"

namespace ringscope {

/// The two halves of each frame are the channels. No pixel moves.
std::unique_ptr<Source> split_channels(std::unique_ptr<Source> source, ChannelLayout::Kind halves);

/// Each of these files is a channel. It ends with the shortest.
std::unique_ptr<Source> stacked_channels(std::vector<std::unique_ptr<Source>> files);

/// The frames of `source` were lit in turn. `settings` give the number of channels, the limit in sets, and
/// where to look for a recording's table.
std::unique_ptr<Source> interleaved_channels(std::unique_ptr<Source> source, const SourceSettings& settings);

/// One channel of a file of sets, as a source of plain frames.
std::unique_ptr<Source> picked_channel(std::unique_ptr<Source> sets, int channel);

}  // namespace ringscope
