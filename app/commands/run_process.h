#pragma once

#include "app/options.h"
#include "core/sinks/sink.h"

namespace ringscope {

/// `ringscope process`, until the source ends or a quit is requested. Returns the exit status, having printed
/// the cause of a failure, or throws Error. `sink` is one of the caller's own.
int run_process(const Options& options, const PipelineFactory& make_pipeline,
                std::shared_ptr<Sink> sink = {});

}  // namespace ringscope
