#pragma once

#include <memory>

#include "gpu/gl_share.h"

namespace ringscope::gpu {

/// Renders through `gl` on this device, and compares the texture with the pixels of `copy`. Throws Error with
/// the reason if that fails. A driver may abort here, so call it in a process of its own.
void prove_gl_output(const std::shared_ptr<GlShare>& gl, int device_index);

}  // namespace ringscope::gpu
