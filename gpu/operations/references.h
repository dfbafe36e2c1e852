#pragma once

#include <memory>

#include "core/pipeline/job.h"
#include "gpu/operations/correction.h"

namespace ringscope::gpu {

/// The reference for frames that have been turned into floats.
class FloatReference {
public:
    virtual ~FloatReference() = default;

    /// Takes in the next frame, and returns its reference. Both stay valid until the next call.
    virtual cl::Buffer advance(const cl::Buffer& input, EventLog& log) = 0;
    virtual void restart_history() {}
    virtual void restart_baseline() {}
    virtual bool is_pending() const { return false; }
};

std::unique_ptr<FloatReference> make_reference(Device& device, const Recipe& recipe, Correction& correction);

/// Device memory that it takes for each pixel of the result.
std::size_t reference_bytes_per_pixel(const Reference& reference);

}  // namespace ringscope::gpu
