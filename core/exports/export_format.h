#pragma once

#include <memory>

#include "core/exports/provenance.h"
#include "core/files/output_path.h"
#include "core/pipeline/projections.h"
#include "core/pipeline/result.h"
#include "core/recording/recording.h"
#include "core/timing/timing_row.h"

namespace ringscope {

/// Writes one kind of export. Unlike a sink it may wait for the disk, and throw an Error that names the file.
/// What was saved until then stays readable.
class ExportFormat {
public:
    virtual ~ExportFormat() = default;

    /// What is in force for the frames that follow. It comes before the first.
    virtual void note_change(const Provenance& /*provenance*/) {}
    /// Each marker comes once, at any time before `finish`. Its frame may lie outside the export.
    virtual void note_marker(const Marker& /*marker*/) {}
    // An export gets one of these for each frame.
    virtual void take(const FrameResult& /*result*/) {}
    virtual void take_timing(const TimingRow& /*row*/) {}
    /// Comes once, after the last frame, if the export's kind asks for it.
    virtual void take_projections(const Projections& /*projections*/) {}

    /// Puts every frame so far into the file, where it outlives the program. Throws FileGone too.
    virtual void flush() = 0;
    /// Completes the file, also after a failure.
    virtual void finish() = 0;
    /// How many frames are in the file.
    virtual std::int64_t saved() const = 0;
    /// False while an older file of this name, if there is one, is untouched.
    virtual bool has_file() const { return true; }
};

using MakeExport = std::unique_ptr<ExportFormat>(const OutputPath& path, bool overwrite);

/// A Chrome trace for .json, and otherwise CSV.
MakeExport make_timing_log;

}  // namespace ringscope
