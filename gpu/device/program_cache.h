#pragma once

#include <string>
#include <string_view>

#include "gpu/device/opencl.h"

namespace ringscope::gpu {

/// Builds `source`, or loads the binary that an earlier build with the same driver left in the cache folder.
/// A damaged binary is built again. Throws Error with the compiler's first complaint.
cl::Program build_program(const cl::Context& context, const cl::Device& device, std::string_view source,
                          const std::string& options);

}  // namespace ringscope::gpu
