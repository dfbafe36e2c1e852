#include "core/bridge/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <nlohmann/json.hpp>

namespace ringscope::bridge {
namespace {

/// The header of a packet, with room for one descriptor.
struct PacketHeader {
    PacketHeader(char* bytes, std::size_t size) : part{bytes, size} {
        header.msg_iov = &part;
        header.msg_iovlen = 1;
        header.msg_control = control.data();
        header.msg_controllen = control.size();
    }
    PacketHeader(const PacketHeader&) = delete;
    PacketHeader& operator=(const PacketHeader&) = delete;

    iovec part;
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr header{};
};

std::vector<Descriptor> descriptors_in(const msghdr& header) {
    std::vector<Descriptor> descriptors;
    const cmsghdr* control = CMSG_FIRSTHDR(&header);
    if (control == nullptr || control->cmsg_type != SCM_RIGHTS) return descriptors;
    for (std::size_t at = 0; CMSG_LEN(at + sizeof(int)) <= control->cmsg_len; at += sizeof(int)) {
        int number = -1;
        std::memcpy(&number, CMSG_DATA(control) + at, sizeof number);
        descriptors.emplace_back(number);
    }
    return descriptors;
}

}  // namespace

std::optional<Channel::Received> Channel::wait_for_message(Clock::duration patience) {
    if (auto received = try_receive()) return received;
    pollfd readable{socket_.get(), POLLIN, 0};
    ::poll(&readable, 1, static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(patience).count()));
    return try_receive();
}

std::optional<Channel::Received> Channel::try_receive() {
    // One byte more than the limit, so that the parser sees a longer message as too long.
    packet_.resize(max_message_bytes + 1);
    PacketHeader packet(packet_.data(), packet_.size());
    const ssize_t bytes = ::recvmsg(socket_.get(), &packet.header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    // A process that dies with messages unread causes one ECONNRESET. What it sent comes after that.
    if (bytes < 0 && (errno == EAGAIN || errno == EINTR || errno == ECONNRESET)) return std::nullopt;
    if (bytes < 0) throw PeerGone();
    std::vector<Descriptor> attached = descriptors_in(packet.header);
    if (bytes == 0) throw PeerGone();
    if (attached.size() > 1 || (packet.header.msg_flags & MSG_CTRUNC) != 0)
        throw Error("A message has more than one buffer attached.");
    return Received{parse_message({packet_.data(), static_cast<std::size_t>(bytes)}),
                    attached.empty() ? Descriptor() : std::move(attached.front())};
}

bool Channel::send(const nlohmann::json& message, const Descriptor& attached) {
    std::string bytes = packet_of(text_of_json(message));
    if (bytes.size() > max_message_bytes) return false;
    PacketHeader packet(bytes.data(), bytes.size());
    if (attached) {
        cmsghdr control{};
        control.cmsg_len = CMSG_LEN(sizeof(int));
        control.cmsg_level = SOL_SOCKET;
        control.cmsg_type = SCM_RIGHTS;
        const int number = attached.get();
        std::memcpy(packet.control.data(), &control, sizeof control);
        std::memcpy(packet.control.data() + CMSG_LEN(0), &number, sizeof number);
    } else {
        packet.header.msg_controllen = 0;
    }
    return ::sendmsg(socket_.get(), &packet.header, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0;
}

bool Channel::say(std::string_view type) {
    return send({{"type", type}});
}

bool Channel::refuse(std::string_view cause) {
    // A cause may quote what it refuses, which can fill a whole message.
    constexpr std::size_t longest_cause = 2000;
    return send({{"type", "refused"}, {"text", cause.substr(0, longest_cause)}});
}

bool Channel::has_hung_up() const {
    pollfd closed{socket_.get(), POLLRDHUP, 0};
    return ::poll(&closed, 1, 0) > 0;
}

void Channel::shut_down() const {
    ::shutdown(socket_.get(), SHUT_RDWR);
}

}  // namespace ringscope::bridge
