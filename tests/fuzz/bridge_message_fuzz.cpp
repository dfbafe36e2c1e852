#include <cstdint>
#include <cstdlib>
#include <string>

#include "core/base/error.h"
#include "core/bridge/messages.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    namespace bridge = ringscope::bridge;
    const std::string input(reinterpret_cast<const char*>(data), size);
    // Chance seldom keeps a header's length right, so the input is also tried as the body of a good packet.
    for (const std::string& packet : {input, bridge::packet_of(input)}) {
        try {
            const bridge::Message message = bridge::parse_message(packet);
            const auto* frame = std::get_if<bridge::SentFrame>(&message);
            if (frame == nullptr) continue;
            // The receiver indexes and copies by these.
            const std::size_t pixels = frame->format.size.pixels();
            if (frame->buffer >= bridge::max_sender_buffers || pixels == 0 ||
                pixels > static_cast<std::size_t>(ringscope::max_frame_pixels)) {
                std::abort();
            }
        } catch (const ringscope::Error&) {
            continue;
        }
    }
    return 0;
}
