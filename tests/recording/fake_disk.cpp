#include "tests/recording/fake_disk.h"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <filesystem>
#include <thread>

namespace ringscope::test {
namespace {

struct FakeDiskState {
    std::atomic<bool> active;
    std::atomic<bool> stalled;
    std::atomic<std::int64_t> room_bytes;
    std::atomic<int> error_number;
    std::atomic<bool> syncs_fail;
    std::atomic<int> syncs;
} fake_disk_state;

bool is_on_fake_disk(int descriptor) {
    if (!fake_disk_state.active) return false;
    std::error_code unknown;
    const auto path = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), unknown);
    return path.filename().string().find(".tif") != std::string::npos;
}

}  // namespace

FakeDisk::FakeDisk() {
    fake_disk_state.error_number = 0;
    fake_disk_state.syncs_fail = false;
    fake_disk_state.syncs = 0;
    fake_disk_state.active = true;
}
FakeDisk::~FakeDisk() {
    fake_disk_state.active = false;
    resume();
}
void FakeDisk::stall() {
    fake_disk_state.stalled = true;
}
void FakeDisk::resume() {
    fake_disk_state.stalled = false;
}
void FakeDisk::fail_after(std::int64_t bytes, int error_number) {
    fake_disk_state.room_bytes = bytes;
    fake_disk_state.error_number = error_number;
}
void FakeDisk::fail_syncs() {
    fake_disk_state.syncs_fail = true;
}
int FakeDisk::syncs() const {
    return fake_disk_state.syncs;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
extern "C" ssize_t writev(int descriptor, const iovec* pieces, int count) {
    if (!is_on_fake_disk(descriptor)) return syscall(SYS_writev, descriptor, pieces, count);
    while (fake_disk_state.stalled) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (fake_disk_state.error_number == 0) return syscall(SYS_writev, descriptor, pieces, count);
    if (fake_disk_state.room_bytes == 0) {
        errno = fake_disk_state.error_number;
        return -1;
    }
    const std::size_t bytes = std::min<std::size_t>(pieces->iov_len, fake_disk_state.room_bytes);
    fake_disk_state.room_bytes -= static_cast<std::int64_t>(bytes);
    return write(descriptor, pieces->iov_base, bytes);
}

extern "C" int fdatasync(int descriptor) {
    if (!is_on_fake_disk(descriptor)) return static_cast<int>(syscall(SYS_fdatasync, descriptor));
    ++fake_disk_state.syncs;
    errno = EIO;
    return fake_disk_state.syncs_fail ? -1 : 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace ringscope::test
