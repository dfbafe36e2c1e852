// How a `first:N` baseline leaves the device for a recording, and comes back for its replay.

#include "gpu/device_pipeline.h"

namespace ringscope::gpu {

Image DevicePipeline::download_baseline() try {
    return chain_->download_baseline();
} catch (const cl::Error& error) {
    throw device_error(error);
}

void DevicePipeline::upload_baseline(const ImageView& baseline) try {
    chain_->upload_baseline(baseline);
} catch (const cl::Error& error) {
    throw device_error(error);
}

}  // namespace ringscope::gpu
