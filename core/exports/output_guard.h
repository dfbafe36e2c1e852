#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "core/settings/settings.h"

namespace ringscope {

/// A file that the user named. Its kind says which other files come with it.
struct Output {
    enum class Kind : std::uint8_t {
        single,     ///< Nothing: a screenshot, a preset.
        table,      ///< FILE.meta.json.
        figure,     ///< The same, for a PDF or a PNG.
        values,     ///< A TIFF stack: FILE.meta.json and later parts.
        rendered,   ///< The same, or an MP4.
        recording,  ///< Later parts, the frames table, run.json, darks and flats.
    };
    std::filesystem::path path;
    Kind kind = Kind::single;
};

/// The files and folders that these settings read: source, dark, flat, reference and LUT.
std::vector<std::filesystem::path> inputs_of(const Settings& settings);

/// Call once, with every output of a run, before any is created. It creates nothing. Throws Error if an
/// output or a file that comes with it cannot be written, is still being written, exists without
/// `overwrite`, or is an input: under any name, in an input folder, or as part of an input recording. Throws
/// UsageError for a wrong extension and for two outputs that are one file.
void check_outputs(const std::vector<Output>& outputs, const std::vector<std::filesystem::path>& inputs,
                   bool overwrite);

}  // namespace ringscope
