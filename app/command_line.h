#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "app/options.h"
#include "core/cells/cell_files.h"

namespace ringscope {

struct CommandLine {
    enum class Command : std::uint8_t { print, window, process, cells, info, devices, bench };
    Command command = Command::window;
    std::string text;  ///< Command::print: the help or the version.
    Options options;   ///< For `bench`, only the device and `exports.overwrite`.
    std::optional<std::string> log_level;

    std::optional<CellRequest> cells;

    bool json = false;   ///< `info` and `devices`
    bool check = false;  ///< `devices`

    bool quick = false;  ///< `bench`, like the next two.
    std::string study;
    std::filesystem::path report;
};

/// It loads the preset and the ROIs, and checks every output before anything is written.
/// Throws UsageError, or Error for a file.
CommandLine parse_command_line(int argc, const char* const* argv);

}  // namespace ringscope
