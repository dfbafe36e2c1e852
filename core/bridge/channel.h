#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "core/bridge/descriptor.h"
#include "core/bridge/messages.h"

namespace ringscope::bridge {

/// The other process has closed its socket or has died, and all that it sent has been read.
class PeerGone : public Error {
public:
    PeerGone() : Error("The other side has gone.") {}
};

inline Error unexpected_message() {
    return Error("A message came that is not expected at this point.");
}

/// Messages to and from one other process, over a connected SOCK_SEQPACKET socket. One thread at a time,
/// except for `shut_down`.
class Channel {
public:
    struct Received {
        Message message;
        Descriptor attached;
    };

    explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

    /// Nothing if no message came in time. Throws PeerGone, or Error for a bad message.
    std::optional<Received> wait_for_message(Clock::duration patience);
    /// Never waits. False if the other side has gone, or has left so much unread that there is no room.
    bool send(const nlohmann::json& message, const Descriptor& attached = Descriptor());
    /// Sends a message that has nothing but its type.
    bool say(std::string_view type);
    /// Sends the cause of a refusal, which Python raises as ringscope.Error.
    bool refuse(std::string_view cause);

    /// Whether the other side has gone. Messages of its may still wait.
    bool has_hung_up() const;
    /// Ends the connection, and a wait on another thread.
    void shut_down() const;
    const Descriptor& socket() const { return socket_; }

private:
    std::optional<Received> try_receive();

    Descriptor socket_;
    std::vector<char> packet_;
};

}  // namespace ringscope::bridge
