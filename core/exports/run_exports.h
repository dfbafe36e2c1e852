#pragma once

#include <cstdint>
#include <memory>

#include "core/exports/export_paths.h"
#include "core/exports/provenance.h"
#include "core/pipeline/pipeline.h"
#include "core/timing/timing_row.h"

namespace ringscope {

/// The stacks and tables of one run, each with its FILE.meta.json. One thread at a time.
/// Every call may throw an Error that names the file; what was written until then stays readable.
class RunExports {
public:
    /// Checks all paths against one another and against the inputs in the settings, then creates the files.
    RunExports(const ExportPaths& paths, const Provenance& provenance);
    ~RunExports();  ///< Finishes, and only logs a failure.

    /// `values` and `rendered`, as write needs them.
    Extras extras() const;

    /// Other settings or another route from `frame` on. Throws Error if the traces' columns would change.
    void note_change(std::int64_t frame, const Provenance& provenance);
    /// Throws Error if a stack's frames would change in size or type.
    void write(const FrameResult& result);
    /// Apart from write, since a frame's times are complete only once it has been shown.
    void write_timing(const TimingRow& row);
    void finish();

private:
    struct Files;
    std::unique_ptr<Files> files_;
};

}  // namespace ringscope
