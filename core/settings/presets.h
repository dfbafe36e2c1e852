#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/settings/option_table.h"

namespace ringscope {

/// Settings for one kind of experiment. What it does not name stays as it is.
struct Preset {
    std::string name;   ///< What `--preset` takes: "calcium", or the file.
    std::string title;  ///< In the window: "Calcium ΔF/F".
    std::string description;
    std::string demo_scene;  ///< Replaces the source while that is the demo. May be empty.
    OptionValues options;
    std::optional<std::vector<Roi>> rois;
    std::vector<std::filesystem::path>
        files;                               ///< Its own file and its ROI file, which no output may replace.
    std::vector<std::string> left_out_rois;  ///< The lines and points in its ROI file.
    std::optional<ChannelLayout> channels;   ///< For a source that has only one so far.
};

/// One for each common kind of experiment. They leave the crop, the dark, the flat and the ROIs alone, since
/// those belong to the rig.
const std::vector<Preset>& ready_presets();

/// Where the window keeps the user's presets. It may not exist yet.
std::filesystem::path presets_folder();

/// The .json files in presets_folder(), sorted.
std::vector<std::filesystem::path> user_preset_files();

/// A ready preset's name, or else a file. Relative file names inside it start at its folder. Throws Error.
Preset load_preset(const std::string& name_or_file);

/// Saves the layout of the channels, the corrections, the operation, the display and any ROIs, as
/// save_settings does. Throws Error.
void save_preset(const std::filesystem::path& path, const Settings& settings);

/// Throws UsageError if the result makes no sense.
Settings with_preset(Settings settings, const Preset& preset);

}  // namespace ringscope
