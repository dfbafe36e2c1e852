#include "core/loop/link_address.h"

#include <fmt/format.h>

#include <charconv>
#include <filesystem>

#include "core/base/error.h"

namespace ringscope {
namespace {

constexpr int usual_baud = 115'200;

/// Splits "PLACE:123" at the last `separator`, if a whole number follows it.
std::optional<LinkAddress> with_final_number(LinkAddress::Kind kind, std::string_view text, char separator) {
    const std::size_t at = text.rfind(separator);
    if (at == std::string_view::npos) return std::nullopt;
    LinkAddress address{kind, std::string(text.substr(0, at))};
    const char* last = text.data() + text.size();
    const auto [end, status] = std::from_chars(text.data() + at + 1, last, address.number);
    return status == std::errc() && end == last ? std::optional(address) : std::nullopt;
}

std::optional<LinkAddress> serial_address_in(std::string_view text) {
    constexpr std::string_view scheme = "serial:";
    if (!text.starts_with(scheme)) return std::nullopt;
    text.remove_prefix(scheme.size());
    const LinkAddress address = with_final_number(LinkAddress::Kind::serial, text, '@')
                                    .value_or(LinkAddress{.place = std::string(text), .number = usual_baud});
    return !address.place.empty() && address.number > 0 ? std::optional(address) : std::nullopt;
}

std::optional<LinkAddress> osc_address_in(std::string_view text) {
    constexpr std::string_view scheme = "osc:";
    if (!text.starts_with(scheme)) return std::nullopt;
    auto address = with_final_number(LinkAddress::Kind::osc, text.substr(scheme.size()), ':');
    if (!address || address->number < 1 || address->number > 65'535) return std::nullopt;
    std::string& host = address->place;
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    return host.empty() ? std::nullopt : address;
}

}  // namespace

LinkAddress parse_send_address(std::string_view text) {
    if (const auto address = serial_address_in(text)) return *address;
    if (const auto address = osc_address_in(text)) return *address;
    throw UsageError(fmt::format(
        "--send {}: expected serial:DEVICE, or osc:HOST:PORT with a port from 1 to 65535.", text));
}

LinkAddress parse_markers_address(std::string_view text) {
    if (const auto address = serial_address_in(text)) return *address;
    throw UsageError(
        fmt::format("--markers-from {}: expected serial:DEVICE, such as serial:/dev/ttyACM0.", text));
}

std::string text_of(const LinkAddress& address) {
    if (address.kind == LinkAddress::Kind::osc)
        return fmt::format("osc:{}:{}", address.place, address.number);
    return address.number == usual_baud ? "serial:" + address.place
                                        : fmt::format("serial:{}@{}", address.place, address.number);
}

void check_link_addresses(const LinkAddresses& addresses) {
    const auto& [send, markers_from] = addresses;
    if (!send || !markers_from || send->kind != markers_from->kind || send->number == markers_from->number)
        return;
    std::error_code unknown;
    if (std::filesystem::weakly_canonical(send->place, unknown) !=
        std::filesystem::weakly_canonical(markers_from->place, unknown))
        return;
    throw UsageError(fmt::format("--send and --markers-from run {} at two speeds. Give both the same @BAUD.",
                                 send->place));
}

}  // namespace ringscope
