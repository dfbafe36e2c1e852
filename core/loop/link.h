#pragma once

#include <unistd.h>

#include <cstdint>
#include <memory>
#include <string>

#include "core/base/error.h"
#include "core/loop/link_address.h"

namespace ringscope {

/// The device is gone, and its Link is of no more use.
class LinkLost : public Error {
public:
    using Error::Error;
};

/// An open serial line or UDP socket. Opening and closing one may wait, and nothing else does.
/// One thread may send while another receives.
class Link {
public:
    explicit Link(int descriptor) : descriptor_(descriptor) {}
    virtual ~Link() { ::close(descriptor_); }
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;

    /// Hands one firing to the system. Throws LinkLost, or Error if a later one may get through.
    virtual void send(const std::string& trace, std::int64_t frame) = 0;
    /// Call when `poll` reports anything. Returns the bytes that have come. Throws like `send`.
    virtual std::string receive() = 0;

    int descriptor() const { return descriptor_; }

private:
    const int descriptor_;
};

// These throw Error.
std::unique_ptr<Link> open_serial_link(const LinkAddress& address);
std::unique_ptr<Link> open_osc_link(const LinkAddress& address);

}  // namespace ringscope
