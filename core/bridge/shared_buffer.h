#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "core/bridge/descriptor.h"

namespace ringscope::bridge {

/// Memory that two processes share: a memfd whose size is sealed. Without the seal, the other process could
/// shrink it, and reading it would kill this one.
class SharedBuffer {
public:
    SharedBuffer() = default;

    /// New memory, to write in and to attach to a message. Throws Error.
    static SharedBuffer create(std::size_t bytes);
    /// Another process's, to read only. Throws Error unless it is sealed and of a size that a frame may have.
    static SharedBuffer adopt(const Descriptor& memory);

    std::span<std::byte> bytes() const { return {mapping_.get(), size_}; }
    /// Only of one that was created here.
    const Descriptor& descriptor() const { return descriptor_; }

private:
    SharedBuffer(const Descriptor& memory, std::size_t bytes, int protection);

    Descriptor descriptor_;
    std::shared_ptr<std::byte> mapping_;
    std::size_t size_ = 0;
};

}  // namespace ringscope::bridge
