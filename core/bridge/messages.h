#pragma once

// What Python and Ringscope say to each other. python/ringscope/_wire.py is the other side.
//
// A message is one packet: "RSCP", the protocol's version and the length of the rest as 32-bit little-endian
// numbers, and a JSON object whose "type" names it. Pixels are never in it. They lie in a SharedBuffer, whose
// descriptor is attached to the first message that uses it.

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "core/frame/frame.h"
#include "core/recording/recording.h"
#include "core/settings/option_table.h"
#include "core/sources/camera_controls.h"

namespace ringscope::bridge {

constexpr std::uint32_t protocol_version = 1;
constexpr std::size_t max_message_bytes = std::size_t{128} << 10;
constexpr std::size_t max_sender_buffers = 32;

/// The first message on a socket. A sender may describe its camera in it.
struct Hello {
    std::optional<double> fps;
    std::optional<double> pixel_size_um;
};

// From a sender.

struct SentFrame {
    std::size_t buffer = 0;  ///< Below max_sender_buffers.
    FrameFormat format;
    Seconds time{};
    SourceClock clock = SourceClock::host;
    std::optional<std::uint64_t> number;
};
struct Goodbye {};

// From a script that controls Ringscope.

struct SetOptions {
    OptionValues values;
};
struct AskCamera {};
struct SetCamera {
    std::string name;
    PropertyValue value;
};
struct StartRecording {
    RecordingOptions options;
    bool from_sender = false;  ///< The script sends the frames itself, so none comes while it waits.
};
struct StopRecording {};
struct AddMarker {
    std::string label;
};
struct Subscribe {
    bool raw = true;
    bool only_newest = false;
};
struct NextFrame {};

// From the process that drives a camera through Micro-Manager.

struct DriverState {
    std::string name;
    std::optional<double> pixel_size_um;
    CameraState camera;
};
struct DriverFailure {
    std::string text;
};

using Message = std::variant<Hello, SentFrame, Goodbye, SetOptions, AskCamera, SetCamera, StartRecording,
                             StopRecording, AddMarker, Subscribe, NextFrame, DriverState, DriverFailure>;

/// Any bytes may be given. Throws Error, saying what is wrong with them.
Message parse_message(std::string_view packet);

/// The packet that holds the text `body`.
std::string packet_of(std::string_view body);

/// JSON as text, with a replacement for whatever in its strings is not UTF-8.
std::string text_of_json(const nlohmann::json& json);
nlohmann::json json_of(const PropertyValue& value);

}  // namespace ringscope::bridge
