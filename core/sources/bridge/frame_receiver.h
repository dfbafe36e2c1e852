#pragma once

#include <array>
#include <optional>

#include "core/bridge/channel.h"
#include "core/bridge/shared_buffer.h"
#include "core/sources/source.h"

namespace ringscope {

/// The frames of one sender in another process. The sender waits once all its buffers are with us, so none
/// is lost on the way. One thread.
class FrameReceiver {
public:
    explicit FrameReceiver(bridge::Channel channel) : channel_(std::move(channel)) {}
    ~FrameReceiver() { return_buffer(); }
    FrameReceiver(const FrameReceiver&) = delete;
    FrameReceiver& operator=(const FrameReceiver&) = delete;

    /// The next frame, until it is taken. Null if none came in time, or the sender has said goodbye. Throws
    /// PeerGone, or Error for a bad message or buffer.
    const bridge::SentFrame* wait_for_frame(Clock::duration patience);
    /// Copies that frame into a slot of its size. The stamp has the sender's own time and number.
    Frame take_frame(SlotSupply& slots);

    bool has_said_goodbye() const { return has_said_goodbye_; }
    bridge::Channel& channel() { return channel_; }

private:
    void return_buffer();

    bridge::Channel channel_;
    std::array<bridge::SharedBuffer, bridge::max_sender_buffers> buffers_;
    std::optional<bridge::SentFrame> waiting_;
    bool holds_buffer_ = false;
    bool has_said_goodbye_ = false;
};

}  // namespace ringscope
