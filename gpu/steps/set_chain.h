#pragma once

#include <vector>

#include "gpu/steps/chain.h"
#include "gpu/steps/channel_frames.h"

namespace ringscope::gpu {

/// A reference for each Chain of a SetChain, in their order. Empty if there are none.
using References = std::vector<cl::Buffer>;

/// The chains of a recipe: one for each channel and then, for a ratio or a regression, one that takes the
/// results of those two. Only the first channel is matched for motion, and the others are moved with it.
class SetChain {
public:
    /// `references` are what read_reference gives for this recipe.
    SetChain(Device& device, const Recipe& recipe, const References& references = {});
    static DeviceMemory memory_of(const Recipe& recipe);

    /// Queues the steps for the newest raw frame, which holds every channel.
    void run(PixelType raw_type, const FrameContext& frame);
    /// What each chain made of that frame. With one channel, a ratio or a regression, the last is the result.
    const std::vector<Planes>& planes() const { return planes_; }
    const ChannelFrames& raw() const { return raw_; }
    References references() const;

    void restart_history();
    void restart_baseline();
    // A baseline has the floats of each chain's, one below the other. Both wait.
    Image download_baseline() const;
    /// Throws Error if it has another format.
    void upload_baseline(const ImageView& baseline);
    /// It has the motion template.
    Chain& first() { return chains_.front(); }

private:
    FrameFormat baseline_format() const;

    Device& device_;
    Size size_;
    std::size_t channels_;
    ChannelFrames raw_;
    std::vector<Chain> chains_;
    std::vector<Planes> planes_;
};

}  // namespace ringscope::gpu
