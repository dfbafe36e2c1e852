#include "core/bridge/messages.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "core/base/error.h"

namespace ringscope::bridge {
namespace {

constexpr std::string_view packet_signature = "RSCP";
constexpr std::size_t packet_header_bytes = 12;
/// Gaps between frame numbers are added up, so the numbers stay far below the limit of their type.
constexpr std::uint64_t largest_sent_number = (std::uint64_t{1} << 48) - 1;
constexpr Range positive_values{1e-9, 1e9};
constexpr Range any_values{-1e300, 1e300};

std::uint32_t packet_word(std::string_view packet, std::size_t offset) {
    std::uint32_t word = 0;
    for (std::size_t i = 4; i-- > 0;) word = word << 8 | static_cast<unsigned char>(packet[offset + i]);
    return word;
}

/// The members of a JSON object, each checked as it is read. No value is copied or printed whole, because
/// the library does both by recursion, and the sender chooses the depth.
class Fields {
public:
    explicit Fields(const nlohmann::json& object) : object_(object) {
        if (!object.is_object()) throw Error("A message does not hold the JSON object that is expected.");
    }

    bool has(const char* name) const { return object_.contains(name) && !object_.at(name).is_null(); }

    std::string text(const char* name) const {
        require(has(name) && object_.at(name).is_string(), name, "text");
        const auto& text = object_.at(name).get_ref<const std::string&>();
        require(text.find('\0') == std::string::npos, name, "text without a zero byte");
        return text;
    }

    bool flag(const char* name) const {
        require(!has(name) || object_.at(name).is_boolean(), name, "true or false");
        return has(name) && object_.at(name).get<bool>();
    }

    std::uint64_t whole(const char* name, std::uint64_t lo, std::uint64_t hi) const {
        const bool is_whole = has(name) && object_.at(name).is_number_unsigned();
        const std::uint64_t value = is_whole ? object_.at(name).get<std::uint64_t>() : 0;
        if (!is_whole || value < lo || value > hi)
            require(false, name, fmt::format("a whole number from {} to {}", lo, hi));
        return value;
    }

    double number(const char* name, Range limits) const {
        const bool is_number = has(name) && object_.at(name).is_number();
        const double value = is_number ? object_.at(name).get<double>() : 0;
        if (!is_number || value < limits.lo || value > limits.hi)
            require(false, name, fmt::format("a number from {:g} to {:g}", limits.lo, limits.hi));
        return value;
    }

    std::optional<double> positive(const char* name) const {
        return has(name) ? std::optional(number(name, positive_values)) : std::nullopt;
    }

    PropertyValue property_value(const char* name) const {
        if (has(name) && object_.at(name).is_boolean()) return flag(name);
        if (has(name) && object_.at(name).is_number()) return number(name, any_values);
        return text(name);
    }

    const nlohmann::json& list(const char* name) const {
        require(has(name) && object_.at(name).is_array(), name, "a list");
        return object_.at(name);
    }

    FrameFormat format() const {
        const std::string name = text("format");
        const auto* pixel = std::ranges::find(pixel_formats, name, &Choice<PixelFormat>::name);
        require(pixel != pixel_formats.end(), "format", "one of the formats that Ringscope knows");
        const auto side = [this](const char* member) {
            return static_cast<std::int64_t>(whole(member, 1, std::uint64_t{1} << 24));
        };
        return {checked_frame_size(side("width"), side("height")), pixel->value};
    }

private:
    static void require(bool holds, const char* name, std::string_view expected) {
        if (!holds) throw Error(fmt::format("The \"{}\" of a message must be {}.", name, expected));
    }

    const nlohmann::json& object_;
};

Message read_hello(const Fields& fields) {
    return Hello{fields.positive("fps"), fields.positive("pixel_size_um")};
}

Message read_sent_frame(const Fields& fields) {
    SentFrame frame{fields.whole("buffer", 0, max_sender_buffers - 1), fields.format(),
                    Seconds(fields.number("time_s", {-1e12, 1e12})),
                    fields.flag("own_clock") ? SourceClock::camera : SourceClock::host};
    if (fields.has("number")) frame.number = fields.whole("number", 0, largest_sent_number);
    return frame;
}

Message read_set_options(const Fields& fields) {
    SetOptions set;
    for (const nlohmann::json& entry : fields.list("options")) {
        const Fields option(entry);
        set.values.push_back({option.text("name"), option.text("text")});
    }
    return set;
}

Message read_set_camera(const Fields& fields) {
    return SetCamera{fields.text("name"), fields.property_value("value")};
}

Message read_start_recording(const Fields& fields) {
    RecordingOptions options{.path = fields.text("path"), .overwrite = fields.flag("overwrite")};
    if (const auto every = fields.positive("every_s")) options.every = Seconds(*every);
    if (fields.has("frames"))
        options.stop_after_frames = static_cast<std::int64_t>(fields.whole("frames", 1, largest_sent_number));
    return StartRecording{std::move(options), fields.flag("from_sender")};
}

Message read_add_marker(const Fields& fields) {
    return AddMarker{fields.text("label")};
}

Message read_subscribe(const Fields& fields) {
    return Subscribe{fields.flag("raw"), fields.flag("only_newest")};
}

CameraProperty read_driver_property(const Fields& fields) {
    constexpr std::array standard_names{camera_property::exposure, camera_property::gain,
                                        camera_property::resulting_frame_rate};
    const std::string name = fields.text("name");
    CameraProperty property{.name = name, .value = fields.property_value("value")};
    if (std::ranges::count(standard_names, name) > 0) property = standard_property(name, property.value);
    if (fields.has("lo")) {
        const double lo = fields.number("lo", any_values);
        property.limits = Range{lo, fields.number("hi", {lo, any_values.hi})};
    }
    for (const nlohmann::json& entry : fields.list("choices")) {
        const PropertyValue value = Fields(entry).property_value("value");
        property.choices.push_back({value, property_text(value)});
    }
    property.writable = fields.flag("writable");
    property.changes_format = fields.flag("changes_format");
    return property;
}

Message read_driver_state(const Fields& fields) {
    DriverState state{fields.text("name"), fields.positive("pixel_size_um")};
    state.camera.mode = {fields.format(), fields.text("format")};
    for (const nlohmann::json& entry : fields.list("properties"))
        state.camera.properties.push_back(read_driver_property(Fields(entry)));
    return state;
}

Message read_driver_failure(const Fields& fields) {
    return DriverFailure{fields.text("text")};
}

template <typename Empty>
Message read_empty_message(const Fields& /*fields*/) {
    return Empty{};
}

struct MessageKind {
    std::string_view type;
    Message (*read)(const Fields&);
};

constexpr auto message_kinds = std::to_array<MessageKind>({
    {"hello", read_hello},
    {"frame", read_sent_frame},
    {"goodbye", read_empty_message<Goodbye>},
    {"set", read_set_options},
    {"camera", read_empty_message<AskCamera>},
    {"set_camera", read_set_camera},
    {"record", read_start_recording},
    {"stop_recording", read_empty_message<StopRecording>},
    {"mark", read_add_marker},
    {"subscribe", read_subscribe},
    {"next", read_empty_message<NextFrame>},
    {"state", read_driver_state},
    {"failure", read_driver_failure},
});

}  // namespace

Message parse_message(std::string_view packet) {
    if (packet.size() > max_message_bytes)
        throw Error(fmt::format("A message is longer than the limit of {} bytes.", max_message_bytes));
    if (packet.size() < packet_header_bytes) throw Error("A message is cut short.");
    if (!packet.starts_with(packet_signature)) throw Error("A message is not in Ringscope's protocol.");
    if (const std::uint32_t version = packet_word(packet, 4); version != protocol_version) {
        throw Error(
            fmt::format("A message has protocol version {}, and this Ringscope speaks version {}. Install "
                        "the Python package that came with it.",
                        version, protocol_version));
    }
    const std::string_view body = packet.substr(packet_header_bytes);
    if (const std::uint32_t stated = packet_word(packet, 8); stated != body.size())
        throw Error(fmt::format("A message states {} bytes and has {}.", stated, body.size()));

    const auto json = nlohmann::json::parse(body, nullptr, /*allow_exceptions=*/false);
    const Fields fields(json);
    const auto* kind = std::ranges::find(message_kinds, fields.text("type"), &MessageKind::type);
    if (kind == message_kinds.end()) throw Error("A message is of a type that Ringscope does not know.");
    return kind->read(fields);
}

std::string packet_of(std::string_view body) {
    std::string packet(packet_signature);
    for (const std::size_t word : {std::size_t{protocol_version}, body.size()}) {
        for (int shift = 0; shift < 32; shift += 8) packet.push_back(static_cast<char>(word >> shift & 0xff));
    }
    return packet.append(body);
}

std::string text_of_json(const nlohmann::json& json) {
    return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

nlohmann::json json_of(const PropertyValue& value) {
    return std::visit([](const auto& held) { return nlohmann::json(held); }, value);
}

}  // namespace ringscope::bridge
