#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <string>

#include "core/bridge/channel.h"

namespace ringscope::bridge {

/// One name can be in use for each of these at the same time.
enum class Service : std::uint8_t { push, listen };

/// Throws UsageError unless `name` is fit to name a socket. No path is.
void check_socket_name(std::string_view name);

/// A process of this user that has connected and said hello. It waits to be welcomed or refused.
struct Guest {
    Channel channel;
    Hello hello;
};

/// A named socket in a folder that only this user can enter: $XDG_RUNTIME_DIR/ringscope-sockets, or else
/// /tmp/ringscope-sockets-UID. It replaces a socket that a dead process left, and removes its own. One
/// thread.
class Listener {
public:
    /// Hears why a connection was refused.
    using Report = std::function<void(const std::string&)>;

    /// Throws Error if the name is in use or the folder is open to others.
    Listener(const std::string& name, Service service, Report report);
    ~Listener();
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;

    /// It may return nothing before `patience` is over.
    std::optional<Guest> wait_for_guest(std::chrono::milliseconds patience);

private:
    void accept_connections();
    void turn_away(Channel& channel, const std::string& cause) const;

    Descriptor folder_;
    std::string file_name_;
    Descriptor socket_;
    Report report_;
    std::list<Channel> silent_;  ///< Connected, and yet to say hello. The oldest is first.
};

}  // namespace ringscope::bridge
