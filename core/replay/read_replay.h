#pragma once

#include <filesystem>
#include <optional>

#include "core/replay/replay.h"

namespace ringscope {

struct RecordedRun {
    std::shared_ptr<const Replay> replay;
    std::optional<double> typed_pixel_size_um;  ///< If the user typed another while the recording ran.
    std::optional<ChannelLayout> channels;
};

/// From the side files of the recording whose first part is `path`. Nothing if that is not a recording.
/// The replay's frames are those that the recording has with its own channels, or with what `chosen` says of
/// channels. Throws Error if its run.json is missing, damaged or newer than this Ringscope.
std::optional<RecordedRun> read_replay(const std::filesystem::path& path, const OptionValues& chosen = {});

}  // namespace ringscope
