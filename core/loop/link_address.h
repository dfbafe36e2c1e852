#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ringscope {

/// A serial device or an OSC receiver.
struct LinkAddress {
    enum class Kind : std::uint8_t { serial, osc };
    Kind kind = Kind::serial;
    std::string place;  ///< The device's path, or the host.
    int number = 0;     ///< The speed in baud, or the UDP port.
    bool operator==(const LinkAddress&) const = default;
};

/// Where firings go, and where markers come from. These are no settings, so that no file can hold them.
struct LinkAddresses {
    std::optional<LinkAddress> send;
    std::optional<LinkAddress> markers_from;
    bool operator==(const LinkAddresses&) const = default;
};

/// The value of --send: serial:DEVICE, serial:DEVICE@BAUD or osc:HOST:PORT. Throws UsageError.
LinkAddress parse_send_address(std::string_view text);
/// The value of --markers-from, which must be a serial device. Throws UsageError.
LinkAddress parse_markers_address(std::string_view text);
/// What those read back.
std::string text_of(const LinkAddress& address);

/// Throws UsageError if one device is to run at two speeds.
void check_link_addresses(const LinkAddresses& addresses);

}  // namespace ringscope
