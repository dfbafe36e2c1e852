#include "core/bridge/listener.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <cstdlib>
#include <system_error>

namespace ringscope::bridge {
namespace {

constexpr std::size_t longest_socket_name = 64;
constexpr int most_silent_connections = 16;

std::string socket_folder_path() {
    const char* runtime = std::getenv("XDG_RUNTIME_DIR");
    if (runtime != nullptr && runtime[0] == '/') return fmt::format("{}/ringscope-sockets", runtime);
    return fmt::format("/tmp/ringscope-sockets-{}", ::geteuid());
}

Error cannot_listen_in(const std::string& folder) {
    return Error(fmt::format("Cannot listen in {}: {}.", folder, std::generic_category().message(errno)));
}

Descriptor open_private_folder(const std::string& path) {
    if (::mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) throw cannot_listen_in(path);
    Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    struct stat status {};
    if (!folder || ::fstat(folder.get(), &status) != 0) throw cannot_listen_in(path);
    if (status.st_uid != ::geteuid() || (status.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
        throw Error(
            fmt::format("Cannot listen in {}: other users can enter it. Remove it, or set XDG_RUNTIME_DIR "
                        "to a folder of your own.",
                        path));
    }
    return folder;
}

/// An address has room for about 100 letters, so a folder with a long path is reached by its descriptor.
sockaddr_un socket_address(const std::string& folder_path, const Descriptor& folder,
                           const std::string& file) {
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    std::string path = folder_path + '/' + file;
    if (path.size() >= sizeof address.sun_path) path = fmt::format("/proc/self/fd/{}/{}", folder.get(), file);
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    return address;
}

Descriptor new_packet_socket() {
    return Descriptor(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

bool is_of_this_user(const Descriptor& socket) {
    ucred peer{};
    socklen_t size = sizeof peer;
    return ::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == ::geteuid();
}

}  // namespace

void check_socket_name(std::string_view name) {
    constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    if (!name.empty() && name.size() <= longest_socket_name && name.front() != '.' &&
        name.find_first_not_of(allowed) == std::string_view::npos) {
        return;
    }
    throw UsageError(
        fmt::format("\"{}\" cannot name a connection. Use 1 to {} letters, digits, \"_\", \"-\" and \".\", "
                    "with no \".\" first.",
                    name, longest_socket_name));
}

Listener::Listener(const std::string& name, Service service, Report report)
    : file_name_(name + (service == Service::push ? ".push" : ".listen")),
      socket_(new_packet_socket()),
      report_(std::move(report)) {
    check_socket_name(name);
    const std::string folder_path = socket_folder_path();
    folder_ = open_private_folder(folder_path);
    const sockaddr_un address = socket_address(folder_path, folder_, file_name_);
    const auto* generic = reinterpret_cast<const sockaddr*>(&address);

    // Of two programs that start together, the second must not take the first's new socket for a dead one.
    ::flock(folder_.get(), LOCK_EX);
    if (::connect(new_packet_socket().get(), generic, sizeof address) == 0 || errno == EAGAIN) {
        throw Error(fmt::format("{}{} is in use by a Ringscope that is running. Choose another name.",
                                service == Service::push ? "push:" : "--listen ", name));
    }
    struct stat left {};
    if (::fstatat(folder_.get(), file_name_.c_str(), &left, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISSOCK(left.st_mode))
        ::unlinkat(folder_.get(), file_name_.c_str(), 0);
    if (::bind(socket_.get(), generic, sizeof address) != 0 ||
        ::listen(socket_.get(), most_silent_connections) != 0) {
        throw cannot_listen_in(folder_path);
    }
    ::flock(folder_.get(), LOCK_UN);
}

Listener::~Listener() {
    ::unlinkat(folder_.get(), file_name_.c_str(), 0);
}

std::optional<Guest> Listener::wait_for_guest(std::chrono::milliseconds patience) {
    std::vector<pollfd> readable{{socket_.get(), POLLIN, 0}};
    for (const Channel& channel : silent_) readable.push_back({channel.socket().get(), POLLIN, 0});
    if (::poll(readable.data(), readable.size(), static_cast<int>(patience.count())) <= 0)
        return std::nullopt;
    accept_connections();

    std::optional<Guest> guest;
    for (auto channel = silent_.begin(); channel != silent_.end() && !guest;) {
        try {
            const auto received = channel->wait_for_message({});
            if (!received) {
                ++channel;
                continue;
            }
            const auto* hello = std::get_if<Hello>(&received->message);
            if (hello == nullptr) throw unexpected_message();
            guest.emplace(Guest{std::move(*channel), *hello});
        } catch (const PeerGone&) {
            // Another Ringscope has looked whether the name is in use.
        } catch (const Error& error) {
            turn_away(*channel, error.what());
        }
        channel = silent_.erase(channel);
    }
    return guest;
}

void Listener::accept_connections() {
    for (int count = 0; count < most_silent_connections; ++count) {
        Channel channel(Descriptor(::accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC)));
        if (!channel.socket()) return;
        if (!is_of_this_user(channel.socket())) {
            turn_away(channel, "It belongs to another user.");
            continue;
        }
        if (silent_.size() == most_silent_connections) silent_.pop_front();
        silent_.push_back(std::move(channel));
    }
}

void Listener::turn_away(Channel& channel, const std::string& cause) const {
    const std::string text = "A connection was refused. " + cause;
    channel.refuse(text);
    report_(text);
}

}  // namespace ringscope::bridge
