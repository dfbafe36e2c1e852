#pragma once

#include <stop_token>

#include "core/exports/row_logs.h"
#include "core/pipeline/pipeline.h"
#include "core/sources/source.h"

namespace ringscope {

/// Runs a whole file through a pipeline of its own, and adds every frame to `log`. Throws Error, also when
/// `stop` is requested.
void trace_whole_file(Source& source, Pipeline& pipeline, Job job, TraceLog& log,
                      const std::stop_token& stop);

}  // namespace ringscope
