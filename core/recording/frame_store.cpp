#include "core/recording/frame_store.h"

#include <algorithm>

namespace ringscope {
namespace {

std::size_t frames_that_fit(const SourceInfo& source, std::size_t memory_bytes) {
    // A file waits for the disk, so a long queue would only use memory.
    const std::size_t bytes = source.live ? memory_bytes : std::min(memory_bytes, std::size_t{32} << 20);
    return std::clamp<std::size_t>(bytes / whole_pages(source.member_format().bytes()), 4,
                                   std::size_t{1} << 17);
}

}  // namespace

std::size_t FrameStore::default_bytes(const SystemMemory& memory) {
    return std::min(memory.installed_bytes / 4, std::size_t{8} << 30);
}

std::size_t FrameStore::granted_bytes(std::size_t wanted_bytes, const SystemMemory& memory) {
    return std::min(wanted_bytes, memory.available_bytes / 2);
}

FrameStore::FrameStore(const SourceInfo& source, std::size_t memory_bytes, int max_shared)
    : capacity_(frames_that_fit(source, granted_bytes(memory_bytes, system_memory()))),
      pool_(SlotPool::in_host_memory(capacity_ + source.slots_held + max_shared + 2,
                                     source.member_format().bytes())) {}

}  // namespace ringscope
