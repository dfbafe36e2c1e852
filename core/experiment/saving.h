#pragma once

#include "core/experiment/stream.h"

// Files that are saved on request, in the background. Each call returns at once, and a Notice follows that
// says what was written, or why not.

namespace ringscope {

/// Every row since the source was opened, as CSV or, for .json, as a trace.
void save_timing_log(Stream& stream, const std::filesystem::path& path, bool overwrite);
/// For a file, all of its frames under the present settings. Live, every frame since the processing changed.
void save_traces(Stream& stream, const std::filesystem::path& path, bool overwrite,
                 TraceTable table = TraceTable::traces);
/// The mean of the next `frames` raw frames as a float TIFF, for use as a dark or a flat.
void save_mean(Stream& stream, int frames, const std::filesystem::path& path, std::function<void()> saved);

}  // namespace ringscope
