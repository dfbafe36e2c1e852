#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <termios.h>

#include <cerrno>
#include <system_error>

#include "core/loop/link.h"

namespace ringscope {
namespace {

class SerialLink final : public Link {
public:
    SerialLink(int descriptor, std::string device) : Link(descriptor), device_(std::move(device)) {}

    void send(const std::string& /*trace*/, std::int64_t /*frame*/) override {
        constexpr char trigger_byte = 0x01;
        const ssize_t written = ::write(descriptor(), &trigger_byte, 1);
        if (written == 1) return;
        if (written < 0 && errno != EAGAIN) throw lost();
        throw Error(fmt::format("A trigger was not sent, because {} takes no more bytes.", device_));
    }

    std::string receive() override {
        std::string bytes(256, '\0');
        const ssize_t count = ::read(descriptor(), bytes.data(), bytes.size());
        if (count < 0 && errno == EAGAIN) return {};
        if (count <= 0) throw lost();
        bytes.resize(static_cast<std::size_t>(count));
        return bytes;
    }

private:
    LinkLost lost() const {
        return LinkLost(fmt::format(
            "The serial device {} was unplugged. Nothing is sent to it or read from it any more.", device_));
    }

    const std::string device_;
};

Error unusable_serial_device(const std::string& device, int error_number) {
    std::string cause = std::generic_category().message(error_number) + '.';
    if (error_number == ENOENT) cause = "there is no such device. `ls /dev/serial/by-id` lists them.";
    if (error_number == ENOTTY) cause = "it is not a serial line.";
    if (error_number == EACCES)
        cause = "permission denied. Run `sudo adduser $USER dialout`, and log in again.";
    return Error(fmt::format("Cannot open the serial device {}: {}", device, cause));
}

}  // namespace

std::unique_ptr<Link> open_serial_link(const LinkAddress& address) {
    const std::string& device = address.place;
    if (struct stat kind{}; ::stat(device.c_str(), &kind) == 0 && !S_ISCHR(kind.st_mode))
        throw unusable_serial_device(device, ENOTTY);
    const int descriptor = ::open(device.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) throw unusable_serial_device(device, errno);
    auto link = std::make_unique<SerialLink>(descriptor, device);

    termios line{};
    if (::tcgetattr(descriptor, &line) != 0) throw unusable_serial_device(device, errno);
    ::cfmakeraw(&line);
    line.c_iflag &= ~tcflag_t{IXOFF};
    // Without HUPCL, closing leaves DTR up, so an Arduino does not restart each time that the line is opened.
    line.c_cflag = (line.c_cflag | CLOCAL | CREAD) & ~tcflag_t{CSTOPB | CRTSCTS | HUPCL};
    if (::cfsetspeed(&line, static_cast<speed_t>(address.number)) != 0) {
        throw UsageError(
            fmt::format("{}: expected a standard speed, such as 9600 or 115200 baud.", text_of(address)));
    }
    if (::tcsetattr(descriptor, TCSANOW, &line) != 0) throw unusable_serial_device(device, errno);
    return link;
}

}  // namespace ringscope
