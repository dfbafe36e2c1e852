#include "gpu/operations/speckle.h"

namespace ringscope::gpu {

Speckle::Speckle(Device& device, const Recipe& recipe)
    : device_(device),
      size_(recipe.result_format().size),
      window_(recipe.window),
      last_op_(recipe.operation == Operation::flow ? kernels::op_reciprocal
               : recipe.average > 1                ? kernels::op_root
                                                   : kernels::op_copy),
      contrast_(device.allocate(buffer_bytes(recipe.result_format()))) {
    if (recipe.operation != Operation::speckle_time) {
        spatial_ = &device.kernel("speckle");
    } else if (window_ > 1) {  // Over one frame K is 0, which the buffer already holds.
        using Statistic = SlidingWindow::Statistic;
        temporal_.emplace(device, size_, window_,
                          last_op_ == kernels::op_copy ? Statistic::contrast : Statistic::contrast_squared);
    }
}

const cl::Buffer& Speckle::run(const cl::Buffer& input, EventLog& log) {
    if (temporal_) temporal_->push(input, contrast_, log);
    if (spatial_ != nullptr) {
        device_.launch(*spatial_, device_.groups_for(*spatial_, size_.pixels()), log, input, size_.width,
                       size_.height, window_ / 2, cl_uint{last_op_ != kernels::op_copy}, contrast_);
    }
    return contrast_;
}

void Speckle::restart() {
    if (temporal_) temporal_->restart();
}

}  // namespace ringscope::gpu
