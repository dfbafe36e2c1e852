// A whole file, through the directory walk, MetaMorph's and Micro-Manager's tags, and the pixel conversions.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "core/base/error.h"
#include "core/sources/files/open_tiff.h"
#include "core/sources/read_image.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const int file = memfd_create("input", 0);
    if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != static_cast<ssize_t>(size)) std::abort();
    try {
        const auto source = ringscope::open_tiff("/proc/self/fd/" + std::to_string(file));
        if (source->info().format.bytes() > std::size_t{1} << 20) return 0;
        ringscope::read_image(*source);
        source->seek(source->info().frames.value() - 1);
        if (!ringscope::read_image(*source)) std::abort();
    } catch (const ringscope::Error&) {
        // A clear refusal is a right answer.
    }
    return 0;
}
