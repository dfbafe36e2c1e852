#pragma once

#include "core/experiment/stream.h"

namespace ringscope {

/// What to run, and where its results go.
struct FileRequest {
    Settings settings;
    ExportRequest exports;
    std::optional<RecordingOptions> recording;
    std::shared_ptr<Sink> sink;    ///< One of the caller's own, if any.
    bool has_closed_loop = false;  ///< Like the sink, it is an output that keeps the run going.
};

/// Called ten times a second, and once when the files are finished. Returns false to end the run early.
using FileProgress = std::function<bool(const StreamStatus& status, const std::vector<Notice>& new_notices)>;

/// Runs every frame of a file, as fast as its outputs take them, on a stream of its own. `process`, the
/// window's exports and the traces of a whole file all go this way. A live source runs until it ends.
/// One output's failure leaves the others running, and the run ends early only if none is left.
StreamStatus run_file(const FileRequest& request, StreamSetup setup, const FileProgress& progress);
/// The same on a new stream of the caller's, which has no `frame_ready`.
StreamStatus run_file(const FileRequest& request, Stream& stream, const FileProgress& progress);

/// Runs a whole file for `sink` alone, on `route` if that is known, and waits for it. Returns why the file
/// was not read to its end, if it was not.
std::string scan_file(const Settings& wanted, const std::optional<Route>& route, const StreamSetup& setup,
                      std::shared_ptr<Sink> sink, const std::function<bool()>& is_cancelled);

}  // namespace ringscope
