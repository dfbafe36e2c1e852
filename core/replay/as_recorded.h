#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/replay/read_replay.h"

namespace ringscope {

/// What a file brings along when it is opened as recorded: a recording's own course, and over that any
/// settings and ROIs that the user saved beside the file.
struct AsRecorded {
    std::optional<RecordedRun> run;
    std::optional<SettingsDocument> saved;

    /// Reads the disk. Empty if `location` has neither, or is no file or folder. `chosen` are
    /// the options that will be laid over it, which may group its frames into other sets. Throws Error.
    static std::optional<AsRecorded> load(const std::string& location, OptionValues chosen = {});

    /// `base`, which names the file, with the processing, the display and the ROIs of its first frame.
    Settings over(Settings base) const;
};

bool is_file_or_folder(const std::string& location);

/// run.tif.ringscope.json for run.tif, and cells.ringscope.json for the folder cells.
std::filesystem::path saved_settings_path(const std::string& location);

/// Saves the settings and ROIs beside their source, and returns where. Of a replay it saves only what the
/// user has overridden. Files in the source's folder are named from there, so that it can be moved. Throws
/// Error.
std::filesystem::path save_beside_source(const Settings& settings);

/// Settings that were remembered at a recording's first frame, with its replay, if they have its
/// processing and ROIs. Others stay as they are.
Settings with_replay_resumed(Settings remembered);

}  // namespace ringscope
