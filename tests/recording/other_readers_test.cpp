// What libtiff, tifffile and ImageJ make of recordings, finished or killed.
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <tiffio.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <random>
#include <thread>

#include "core/files/stack_files.h"
#include "tests/recording/rig.h"
#include "tests/support/table.h"

namespace ringscope::test {
namespace {

int libtiff_complaints = 0;

std::int64_t exact_pages_by_libtiff(const std::filesystem::path& first) {
    const TIFFErrorHandler complain = [](const char*, const char*, va_list) { ++libtiff_complaints; };
    const auto old_errors = TIFFSetErrorHandler(complain);
    const auto old_warnings = TIFFSetWarningHandler(complain);
    std::int64_t pages = 0;
    for (int part = 0; exists(part_path(first, part)); ++part) {
        const std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(TIFFOpen(part_path(first, part).c_str(), "rc"),
                                                          TIFFClose);
        for (bool more = tiff != nullptr; more; more = TIFFReadDirectory(tiff.get()) != 0) {
            std::vector<std::byte> pixels(TIFFStripSize(tiff.get()));
            std::vector<std::byte> expected(pixels.size());
            TIFFReadEncodedStrip(tiff.get(), 0, pixels.data(), -1);
            paint_recorded_frame(expected, pages++);
            EXPECT_EQ(std::memcmp(pixels.data(), expected.data(), pixels.size()), 0);
        }
    }
    TIFFSetErrorHandler(old_errors);
    TIFFSetWarningHandler(old_warnings);
    EXPECT_EQ(libtiff_complaints, 0);
    return pages;
}

/// Records as fast as it can, so that the kill nearly always finds the recorder at work.
[[noreturn]] void record_until_killed(const std::filesystem::path& path, const FrameFormat& format) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    Recorder recorder({.memory_bytes = 0, .part_bytes = 1 << 20});
    recorder.set_source({.format = format, .fps = 10, .pixel_size_um = 0.65});
    recorder.start({path});
    for (std::int64_t number = 0; number < 2000; ++number) {
        FrameLease slot = recorder.take_slot().value();
        paint_recorded_frame(slot.bytes(), number);
        recorder.deliver(
            {std::move(slot), {number, Seconds(static_cast<double>(number) / 10), SourceClock::camera}}, {});
    }
    for (;;) pause();
}

/// Recordings, and a list of them that says what a reader must find.
class OtherReaders : public ::testing::Test {
protected:
    static void SetUpTestSuite() {
        folder = std::make_unique<TempDir>();
        std::mt19937 random(1);
        for (int run = 0; run < 100; ++run) {
            const FrameFormat format{run % 3 == 0 ? Size{33, 7} : Size{131, 77},
                                     pixel_formats.at(run % 8).value};
            const auto path = *folder / fmt::format("killed{}.tif", run);
            const pid_t child = fork();
            if (child == 0) record_until_killed(path, format);
            // Some die in their first part, and others as a later one appears.
            eventually([&] { return exists(part_path(path, run % 3 == 2 ? 1 : 0)); });
            std::this_thread::sleep_for(std::chrono::microseconds(random() % 4000));
            kill(child, SIGKILL);
            waitpid(child, nullptr, 0);
            recordings.emplace_back(path, format);
        }
        for (const auto& pixel : pixel_formats) {
            RecorderRig rig;
            rig.set_source({.format = {{131, 7}, pixel.value}, .fps = 10, .pixel_size_um = 0.65});
            recordings.emplace_back(*folder / fmt::format("finished é {}.tif", pixel.name),
                                    rig.source.format);
            rig.recorder.start({recordings.back().first});
            rig.deliver(5);
            rig.finish();
        }
        // Stacks so short that all their pixels would fit before a carelessly placed second directory.
        for (const Size size : {Size{131, 7}, Size{5, 1}}) {
            RecorderRig rig;
            rig.set_source({.format = {size, {}}, .fps = 10, .pixel_size_um = 0.65});
            recordings.emplace_back(*folder / fmt::format("finished pair {}.tif", size.width),
                                    rig.source.format);
            rig.recorder.start({recordings.back().first});
            rig.deliver(2);
            rig.finish();
        }
    }
    static void TearDownTestSuite() {
        recordings.clear();
        folder.reset();
    }

    /// Runs `command LIST`. Each line of the list has the frames in all parts, the format and a path.
    static int check_with(const std::string& command, std::size_t step) {
        std::string list;
        for (std::size_t i = 0; i < recordings.size(); i += i < 99 ? step : 1) {
            const auto& [path, format] = recordings[i];
            list += fmt::format("{}\t{}\t{}\n", exact_pages_by_libtiff(path), name_of(format.pixel.type),
                                path.string());
        }
        write_file(*folder / "list", list);
        return std::system(fmt::format("{} '{}'", command, (*folder / "list").string()).c_str());
    }

    static inline std::unique_ptr<TempDir> folder;
    static inline std::vector<std::pair<std::filesystem::path, FrameFormat>> recordings;
};

TEST_F(OtherReaders, RingscopeAndLibtiffFindEveryListedFrameExact) {
    for (const auto& recording : recordings) {
        const std::filesystem::path& path = recording.first;
        SCOPED_TRACE(path);
        const std::int64_t pages = exact_pages_by_libtiff(path);
        EXPECT_EQ(replayed_numbers(path), numbers_between(0, pages));
        auto listed = csv_column(frames_table_path(path), "frame");
        if (!read_file(frames_table_path(path)).ends_with('\n')) listed.pop_back();
        EXPECT_LE(std::ssize(listed), pages);
        EXPECT_GE(std::ssize(listed), pages - 4) << "the queue holds four";
        for (std::size_t row = 0; row < listed.size(); ++row) EXPECT_EQ(listed[row], std::to_string(row));
    }
}

TEST_F(OtherReaders, TifffileAgrees) {
    if (std::system("/usr/bin/python3 -c 'import tifffile' 2>/dev/null") != 0)
        GTEST_SKIP() << "needs python3-tifffile";
    EXPECT_EQ(check_with("/usr/bin/python3 '" RINGSCOPE_RECORDING_TESTS "/check_stacks.py'", 1), 0);
}

TEST_F(OtherReaders, ImageJAgrees) {
    if (std::system("test -e /usr/share/java/ij.jar && command -v javac >/dev/null") != 0)
        GTEST_SKIP() << "needs imagej and a JDK";
    EXPECT_EQ(check_with("LC_ALL=C.UTF-8 java -Djava.awt.headless=true -cp /usr/share/java/ij.jar "
                         "'" RINGSCOPE_RECORDING_TESTS "/CheckStacks.java'",
                         3),
              0);
}

}  // namespace
}  // namespace ringscope::test
