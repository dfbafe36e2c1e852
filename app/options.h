#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "core/exports/export_table.h"
#include "core/loop/link_address.h"
#include "core/recording/recording.h"
#include "core/replay/as_recorded.h"
#include "core/settings/presets.h"

namespace ringscope {

/// What the command line asks of the window or of `process`.
struct Options {
    std::optional<std::string> source;
    bool opens_as_recorded = false;
    std::optional<AsRecorded> recorded;  ///< What the typed source brings along, if it is opened as recorded.
    std::string recorded_problem;        ///< Why the window opens it without, if that was not asked for.
    bool opens_merged = false;
    std::optional<ChannelLayout> merged;  ///< The channels of the typed source, if it is opened merged.
    bool saves_settings = false;          ///< Beside the source, once `process` is done.
    std::optional<Preset> preset;
    OptionValues given;                    ///< The settings that were typed, but for the ROIs.
    std::optional<std::vector<Roi>> rois;  ///< --rois, loaded.
    std::string rois_notice;  ///< Names the lines and points that were left out of the ROI file in use.

    ExportRequest exports;
    std::optional<RecordingOptions> recording;
    LinkAddresses links;

    std::shared_ptr<const Options> also;  ///< The source and settings of a second camera.

    std::optional<std::string> listen;  ///< The name under which scripts can connect.

    std::optional<Seconds> quit_after;
    std::filesystem::path screenshot;  ///< Known to be free, or to be overwritten.

    /// `base`, then the source, what it recorded, the preset and the typed settings, each over the one
    /// before. Another source drops what belonged to the old one: its options, the crop, the corrections, a
    /// reference taken from it, and the ROIs. Throws UsageError.
    Settings over(Settings base) const;
    /// Whether this option, such as "upload", was typed.
    bool gives(std::string_view name) const;
};

}  // namespace ringscope
