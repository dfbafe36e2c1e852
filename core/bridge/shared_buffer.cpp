#include "core/bridge/shared_buffer.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <system_error>

#include "core/base/error.h"
#include "core/frame/format.h"

namespace ringscope::bridge {
namespace {

Error shared_memory_error(std::size_t bytes) {
    return Error(
        fmt::format("Cannot share {} bytes of memory: {}.", bytes, std::generic_category().message(errno)));
}

}  // namespace

SharedBuffer::SharedBuffer(const Descriptor& memory, std::size_t bytes, int protection) : size_(bytes) {
    void* start = ::mmap(nullptr, bytes, protection, MAP_SHARED, memory.get(), 0);
    if (start == MAP_FAILED) throw shared_memory_error(bytes);
    mapping_ = {static_cast<std::byte*>(start), [bytes](std::byte* mapped) { ::munmap(mapped, bytes); }};
}

SharedBuffer SharedBuffer::create(std::size_t bytes) {
    Descriptor memory(::memfd_create("ringscope-frame", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (!memory || ::ftruncate(memory.get(), static_cast<off_t>(bytes)) != 0 ||
        ::fcntl(memory.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
        throw shared_memory_error(bytes);
    }
    SharedBuffer buffer(memory, bytes, PROT_READ | PROT_WRITE);
    buffer.descriptor_ = std::move(memory);
    return buffer;
}

SharedBuffer SharedBuffer::adopt(const Descriptor& memory) {
    const int seals = ::fcntl(memory.get(), F_GET_SEALS);
    struct statfs system {};
    struct stat status {};
    // Huge pages can be sealed too, but reading one that cannot be had would kill this process.
    if (seals < 0 || (seals & F_SEAL_SHRINK) == 0 || ::fstatfs(memory.get(), &system) != 0 ||
        system.f_type != TMPFS_MAGIC || ::fstat(memory.get(), &status) != 0) {
        throw Error("A shared buffer is not a memfd that is sealed against shrinking.");
    }
    if (status.st_size < 1 || status.st_size > max_frame_pixels * std::int64_t{sizeof(float)})
        throw Error(fmt::format("A shared buffer has {} bytes, which no frame has.", status.st_size));
    return {memory, static_cast<std::size_t>(status.st_size), PROT_READ};
}

}  // namespace ringscope::bridge
