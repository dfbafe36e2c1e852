#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The names of the files that belong to a stack, from that of its first part: run.tif.

namespace ringscope {

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);
bool has_tiff_extension(const std::filesystem::path& path);

std::filesystem::path part_path(const std::filesystem::path& first, int part);  ///< run.tif, run_0001.tif
std::filesystem::path frames_table_path(const std::filesystem::path& first);    ///< run.frames.csv
std::filesystem::path run_json_path(const std::filesystem::path& first);        ///< run.json
std::filesystem::path companion_path(const std::filesystem::path& first);       ///< run.companion.ome
std::filesystem::path meta_json_path(const std::filesystem::path& path);        ///< run.tif.meta.json
std::filesystem::path settings_beside_path(const std::filesystem::path& path);  ///< run.tif.ringscope.json
/// The recording of the camera with this index: run.tif, run-camera2.tif.
std::filesystem::path camera_recording_path(const std::filesystem::path& first, std::size_t camera);
/// `what` is "dark", "flat", "reference", "baseline" or "template": run.dark.tif, and for later ones
/// run.dark_0001.tif.
std::filesystem::path correction_path(const std::filesystem::path& first, std::string_view what, int index);

/// Whether `name`, with no folder, is that of a later part of `first`, or of one of those images.
bool names_later_part(const std::filesystem::path& first, const std::filesystem::path& name);
bool names_correction(const std::filesystem::path& first, const std::filesystem::path& name);

/// Everything in the folder that holds `file`; nothing if it cannot be listed.
std::vector<std::filesystem::path> siblings_of(const std::filesystem::path& file);

/// What Ringscope notes in the description of each TIFF that it writes.
struct StackMark {
    bool recording = false;  ///< Raw frames with side files, rather than results.
    int part = 0;
    bool operator==(const StackMark&) const = default;

    std::string description_line() const;
    /// Nothing if the file is absent or someone else's.
    static std::optional<StackMark> of(const std::filesystem::path& path);
};

/// The later parts of `first` that Ringscope wrote, in order, with any gaps.
std::vector<std::filesystem::path> later_parts_of(const std::filesystem::path& first);

}  // namespace ringscope
