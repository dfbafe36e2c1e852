#pragma once

#include <vector>

#include "gpu/steps/step.h"

namespace ringscope::gpu {

/// The pixels from one channel to the next in a buffer that holds them all: a channel's, in whole tiles.
std::size_t channel_pitch(const Recipe& recipe);

/// Cuts the cropped channels out of frames that hold a whole set, and keeps the newest.
///
/// For a merge each channel gets buffers of its own, and from there on is like a source's only one. For a
/// ratio or a regression they share a buffer, channel_pitch apart. A frame that is laid out so is not copied.
class ChannelFrames {
public:
    ChannelFrames(Device& device, const Recipe& recipe);
    static void add_memory(const Recipe& recipe, DeviceMemory& memory);

    /// Queues the copies out of the newest of `frame.raw`, whose pixels are no wider than the recipe's.
    void take(PixelType type, const FrameContext& frame);
    void restart();
    /// The buffers that hold this channel. `sets` are the whole frames.
    const RawHistory& history_of(std::size_t channel, const RawHistory& sets) const;
    std::uint32_t offset_bytes_of(std::size_t channel) const;

private:
    struct Store {
        std::vector<DeviceFrame> buffers;  ///< Used in turn.
        RawHistory history;
    };

    Device& device_;
    cl_uint set_width_;
    cl_uint pixel_bytes_ = 0;
    std::vector<Rect> areas_;
    std::size_t pitch_;  ///< 0 if each channel has its own Store.
    std::vector<Store> stores_;
    std::size_t taken_ = 0;
};

}  // namespace ringscope::gpu
