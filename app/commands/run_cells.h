#pragma once

#include "app/options.h"
#include "core/cells/cell_files.h"
#include "core/exports/output_guard.h"
#include "core/pipeline/pipeline.h"

namespace ringscope {

/// From the text of the command's own options. Throws UsageError.
CellRequest cell_request(const std::string& diameter, const std::optional<std::string>& sensitivity,
                         const std::filesystem::path& rois, const std::filesystem::path& labels);
std::vector<Output> outputs_of(const CellRequest& request);

/// `ringscope cells`. Returns the exit status, having printed the cause of a failure, or throws Error.
int run_cells(const Options& options, const CellRequest& request, const PipelineFactory& make_pipeline);

}  // namespace ringscope
