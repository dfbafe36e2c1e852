#pragma once

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace ringscope::test {

/// A network camera on 127.0.0.1 that serves one client at a time, at about 50 clips a second.
class CameraServer {
public:
    enum class Mood { sending, silent, hanging_up };

    /// `bare` sends the clips as they are, one after another, as H.264 is sent.
    enum class Framing { multipart_jpeg, bare };

    explicit CameraServer(std::vector<std::string> clips, Framing framing = Framing::multipart_jpeg)
        : clips_(std::move(clips)), framing_(framing) {
        sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t length = sizeof(address);
        auto* generic = reinterpret_cast<sockaddr*>(&address);
        if (bind(listener_, generic, length) != 0 || listen(listener_, 4) != 0 ||
            getsockname(listener_, generic, &length) != 0) {
            throw std::runtime_error("cannot listen on 127.0.0.1");
        }
        port_ = ntohs(address.sin_port);
        thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
    }
    ~CameraServer() {
        thread_ = {};
        close(listener_);
    }

    std::string url(const std::string& login = "") const {
        return "http://" + login + "127.0.0.1:" + std::to_string(port_) + "/video";
    }

    std::atomic<Mood> mood = Mood::sending;
    std::atomic<std::size_t> showing = 0;

private:
    std::string framed(const std::string& clip) const {
        if (framing_ == Framing::bare) return clip;
        return "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: " + std::to_string(clip.size()) +
               "\r\n\r\n" + clip + "\r\n";
    }

    void serve(const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            pollfd waiting{listener_, POLLIN, 0};
            if (poll(&waiting, 1, 20) <= 0) continue;
            const int client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
            std::string head =
                framing_ == Framing::bare
                    ? "HTTP/1.0 200 OK\r\n\r\n"
                    : "HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=frame\r\n\r\n";
            while (!stop.stop_requested() && mood != Mood::hanging_up) {
                std::this_thread::sleep_for(std::chrono::milliseconds(20));
                if (mood != Mood::sending) continue;
                const std::string part = std::exchange(head, "") + framed(clips_.at(showing));
                if (send(client, part.data(), part.size(), MSG_NOSIGNAL) < 0) break;
            }
            close(client);
        }
    }

    std::vector<std::string> clips_;
    Framing framing_;
    int listener_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int port_ = 0;
    std::jthread thread_;
};

}  // namespace ringscope::test
