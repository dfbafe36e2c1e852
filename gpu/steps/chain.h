#pragma once

#include <memory>
#include <vector>

#include "gpu/steps/step.h"

namespace ringscope::gpu {

/// Runs a recipe's steps on one cropped raw frame after another.
class Chain {
public:
    /// `image_reference` is what read_reference gives for this recipe.
    Chain(Device& device, const Recipe& recipe, const cl::Buffer& image_reference = {});

    /// Queues the steps for the newest raw frame. The planes stay valid until the next call.
    Planes run(PixelType raw_type, const FrameContext& frame);
    void restart_history();
    void restart_baseline();
    void upload_baseline(const ImageView& baseline);
    void restart_template();
    void upload_template(const ImageView& image);
    Image download_template();

private:
    std::vector<std::unique_ptr<Step>> steps_;
};

/// What a Chain for the recipe allocates.
DeviceMemory chain_memory(const Recipe& recipe);

/// How many frames, the newest included, FrameContext::raw must hold once that many have come.
std::size_t raw_frames_needed(const Recipe& recipe);

}  // namespace ringscope::gpu
