#include <fmt/format.h>
#include <lo/lo.h>
#include <netdb.h>
#include <sys/socket.h>

#include <cerrno>
#include <system_error>
#include <utility>
#include <vector>

#include "core/loop/link.h"

namespace ringscope {
namespace {

/// liblo makes the message. It is not asked to send it, because it would look up the host and wait for room
/// on the calling thread.
class OscLink final : public Link {
public:
    OscLink(int descriptor, std::string receiver) : Link(descriptor), receiver_(std::move(receiver)) {}

    void send(const std::string& trace, std::int64_t frame) override {
        constexpr const char* path = "/ringscope/trigger";
        lo_message message = lo_message_new();
        lo_message_add_string(message, trace.c_str());
        // Every receiver knows 32-bit integers, and only some know longer ones.
        std::in_range<std::int32_t>(frame) ? lo_message_add_int32(message, static_cast<std::int32_t>(frame))
                                           : lo_message_add_int64(message, frame);
        packet_.resize(lo_message_length(message, path));
        lo_message_serialise(message, path, packet_.data(), nullptr);
        lo_message_free(message);

        const auto send_packet = [this] {
            return ::send(descriptor(), packet_.data(), packet_.size(), 0) >= 0;
        };
        // A refusal is the answer to an earlier packet, and has kept this one from being sent.
        if (send_packet() || (errno == ECONNREFUSED && send_packet())) return;
        throw Error(fmt::format("A trigger was not sent to {}: {}.", receiver_,
                                std::generic_category().message(errno)));
    }

    std::string receive() override {
        char ignored = 0;
        if (::recv(descriptor(), &ignored, 1, 0) >= 0 || errno == EAGAIN) return {};
        throw Error(fmt::format("A trigger was sent to {}, but nothing listens there.", receiver_));
    }

private:
    const std::string receiver_;
    std::vector<char> packet_;
};

}  // namespace

std::unique_ptr<Link> open_osc_link(const LinkAddress& address) {
    const std::string receiver = text_of(address);
    const auto failure = [&](const std::string& cause) {
        return Error(fmt::format("Cannot send to {}: {}.", receiver, cause));
    };
    const addrinfo udp{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_DGRAM};
    addrinfo* found = nullptr;
    const std::string port = std::to_string(address.number);
    if (const int status = ::getaddrinfo(address.place.c_str(), port.c_str(), &udp, &found); status != 0)
        throw failure(::gai_strerror(status));
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);

    // Most OSC programs listen only on IPv4, and "localhost" has an address of each kind.
    const addrinfo* chosen = found;
    while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
    if (chosen == nullptr) chosen = found;

    const int descriptor = ::socket(chosen->ai_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0) throw failure(std::generic_category().message(errno));
    auto link = std::make_unique<OscLink>(descriptor, receiver);
    if (::connect(descriptor, chosen->ai_addr, chosen->ai_addrlen) != 0)
        throw failure(std::generic_category().message(errno));
    return link;
}

}  // namespace ringscope
