#include "tests/gpu/buffer_count.h"

#include <dlfcn.h>

#include <atomic>
#include <thread>

#include "gpu/device/opencl.h"

namespace {

std::atomic<int> created_buffers = 0;
std::atomic<int> living_buffers = 0;

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                                 cl_int* error) {
    static const auto real = reinterpret_cast<decltype(&clCreateBuffer)>(dlsym(RTLD_NEXT, "clCreateBuffer"));
    cl_mem buffer = real(context, flags, size, host, error);
    if (buffer != nullptr) {
        ++created_buffers;
        ++living_buffers;
        clSetMemObjectDestructorCallback(
            buffer, [](cl_mem, void*) { --living_buffers; }, nullptr);
    }
    return buffer;
}

namespace ringscope::test {

int buffers_created() {
    return created_buffers;
}

int buffers_alive(int at_most) {
    for (int tries = 0; tries < (at_most > 0 ? 1000 : 20) && living_buffers > at_most; ++tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return living_buffers;
}

}  // namespace ringscope::test
