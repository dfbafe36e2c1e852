#pragma once

#include "core/pipeline/pipeline.h"

namespace ringscope {

/// Makes pipelines that can write to the view's GL buffers, where the drivers pass the self-test. While one
/// of them lives, any other is made without GL. Call on the GUI thread, with Qt::AA_ShareOpenGLContexts set.
PipelineFactory gl_pipeline_factory();

}  // namespace ringscope
