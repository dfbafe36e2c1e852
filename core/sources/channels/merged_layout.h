#pragma once

#include <optional>
#include <string>

#include "core/settings/settings.h"

namespace ringscope {

/// Where the channels lie in a demo scene that has several.
std::optional<ChannelLayout> demo_layout(const std::string& location);

/// The channels with which the window opens a source: those of a demo scene, or a file's first four. It
/// opens the file to find out. Nothing if there is one channel, or the file cannot be read.
std::optional<ChannelLayout> merged_layout(const std::string& location);

}  // namespace ringscope
