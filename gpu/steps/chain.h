#pragma once

#include <memory>
#include <vector>

#include "gpu/steps/step.h"

namespace ringscope::gpu {

/// Runs a list of steps on one frame after another.
class Chain {
public:
    /// `image_reference` is what read_reference gives for these steps.
    Chain(Device& device, const Recipe& recipe, const std::vector<ChosenStep>& steps,
          const cl::Buffer& image_reference);
    /// Adds what such a Chain allocates.
    static void add_memory(const Recipe& recipe, const std::vector<ChosenStep>& steps, DeviceMemory& memory);

    /// Queues the steps for `planes`, which then stay valid until the next call.
    void run(Planes& planes, const FrameContext& frame);
    void restart_history();
    void restart_baseline();
    void upload_baseline(const ImageView& baseline);
    void restart_template();
    void upload_template(const ImageView& image);
    Image download_template();

private:
    std::vector<std::unique_ptr<Step>> steps_;
};

/// How many frames, the newest included, FrameContext::raw must hold once that many have come.
std::size_t raw_frames_needed(const Recipe& recipe);

}  // namespace ringscope::gpu
