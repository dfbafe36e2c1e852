// Prints what a page of a TIFF costs to open and read, in time and memory, for a short and a long file.

#include <fmt/format.h>
#include <malloc.h>
#include <tiffio.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "core/sources/files/open_tiff.h"

namespace ringscope {
namespace {

constexpr int page_side = 64;
constexpr std::size_t page_pixel_bytes = std::size_t{2} * page_side * page_side;

void write_pages(const std::filesystem::path& path, int pages, int compression) {
    const std::unique_ptr<TIFF, void (*)(TIFF*)> file(TIFFOpen(path.c_str(), "w"), TIFFClose);
    if (!file) throw std::runtime_error("cannot write " + path.string());
    std::vector<std::uint8_t> pixels(page_pixel_bytes);
    for (int page = 0; page < pages; ++page) {
        for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = static_cast<std::uint8_t>(page + i / 7);
        TIFFSetField(file.get(), TIFFTAG_IMAGEWIDTH, page_side);
        TIFFSetField(file.get(), TIFFTAG_IMAGELENGTH, page_side);
        TIFFSetField(file.get(), TIFFTAG_BITSPERSAMPLE, 16);
        TIFFSetField(file.get(), TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
        TIFFSetField(file.get(), TIFFTAG_COMPRESSION, compression);
        TIFFWriteEncodedStrip(file.get(), 0, pixels.data(), std::ssize(pixels));
        TIFFWriteDirectory(file.get());
    }
}

struct OneSlot final : SlotSupply {
    std::shared_ptr<SlotPool> pool = SlotPool::in_host_memory(1, page_pixel_bytes);
    FrameLease take() override { return pool->try_take().value(); }
};

double heap_bytes() {
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
}

struct PageCost {
    double microseconds = 0;
    double bytes = 0;  ///< Held by the source after the last page.
};

PageCost read_pages(const std::filesystem::path& path, int pages) {
    OneSlot slots;
    const double before = heap_bytes();
    const Clock::time_point start = Clock::now();
    const auto source = open_tiff(path);
    int read = 0;
    while (std::holds_alternative<Frame>(source->read(slots, {}))) ++read;
    if (read != pages) throw std::runtime_error("pages are missing");
    return {1000 * Milliseconds(Clock::now() - start).count() / pages, (heap_bytes() - before) / pages};
}

void compare_lengths(const char* name, int compression) {
    const auto path =
        std::filesystem::temp_directory_path() / fmt::format("ringscope-pages-{}.tif", getpid());
    for (const int pages : {5'000, 50'000}) {
        write_pages(path, pages, compression);
        std::vector<PageCost> runs(5);
        for (PageCost& run : runs) run = read_pages(path, pages);
        std::sort(runs.begin(), runs.end(),
                  [](const auto& a, const auto& b) { return a.microseconds < b.microseconds; });
        fmt::print("{:<12} {:>6} pages  {:6.1f} us a page  {:6.1f} bytes a page\n", name, pages,
                   runs[2].microseconds, runs[2].bytes);
    }
    std::filesystem::remove(path);
}

}  // namespace
}  // namespace ringscope

int main() try {
    ringscope::compare_lengths("uncompressed", COMPRESSION_NONE);
    ringscope::compare_lengths("LZW", COMPRESSION_LZW);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
