#include "core/sources/bridge/frame_receiver.h"

#include <fmt/format.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <cstdint>
#include <cstring>

namespace ringscope {
namespace {

/// A large frame is written past the cache. That saves reading the slot's old contents, and leaves the cache
/// to the sender's copy, which runs at the same time.
void copy_into_slot(std::byte* slot, const std::byte* shared, std::size_t bytes) {
    std::size_t done = 0;
#ifdef __SSE2__
    constexpr std::size_t large_bytes = std::size_t{4} << 20;
    if (bytes >= large_bytes && reinterpret_cast<std::uintptr_t>(slot) % sizeof(__m128i) == 0) {
        for (; done + sizeof(__m128i) <= bytes; done += sizeof(__m128i)) {
            _mm_stream_si128(reinterpret_cast<__m128i*>(slot + done),
                             _mm_loadu_si128(reinterpret_cast<const __m128i*>(shared + done)));
        }
        _mm_sfence();
    }
#endif
    std::memcpy(slot + done, shared + done, bytes - done);
}

}  // namespace

const bridge::SentFrame* FrameReceiver::wait_for_frame(Clock::duration patience) {
    return_buffer();
    if (waiting_) return &*waiting_;
    const auto received = channel_.wait_for_message(patience);
    if (!received) return nullptr;
    has_said_goodbye_ = std::holds_alternative<bridge::Goodbye>(received->message);
    if (has_said_goodbye_) return nullptr;
    const auto* frame = std::get_if<bridge::SentFrame>(&received->message);
    if (frame == nullptr) throw bridge::unexpected_message();

    bridge::SharedBuffer& buffer = buffers_.at(frame->buffer);
    if (received->attached) buffer = bridge::SharedBuffer::adopt(received->attached);
    if (buffer.bytes().size() < frame->format.bytes()) {
        throw Error(fmt::format("A shared buffer of {} bytes is too small for a frame of {} bytes.",
                                buffer.bytes().size(), frame->format.bytes()));
    }
    return &waiting_.emplace(*frame);
}

Frame FrameReceiver::take_frame(SlotSupply& slots) {
    const bridge::SentFrame sent = std::exchange(waiting_, std::nullopt).value();
    Frame frame{slots.take(), {.time = sent.time, .clock = sent.clock, .camera_number = sent.number}};
    const Clock::time_point began = Clock::now();
    copy_into_slot(frame.slot.bytes().data(), buffers_.at(sent.buffer).bytes().data(), sent.format.bytes());
    frame.stamp.arrival = Clock::now();
    frame.stamp.capture = frame.stamp.arrival - began;
    holds_buffer_ = true;
    return frame;
}

// This waits for the next read, by when the recorder has had the frame. A script can thus know that its
// marker, or the end of its recording, comes after the frames that it has sent.
void FrameReceiver::return_buffer() {
    if (std::exchange(holds_buffer_, false)) channel_.say("taken");
}

}  // namespace ringscope
