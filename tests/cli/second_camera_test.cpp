#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "core/replay/in_step.h"
#include "core/sources/open_source.h"
#include "core/sources/read_image.h"
#include "tests/cli/program.h"
#include "tests/support/eventually.h"
#include "tests/support/table.h"

namespace ringscope::test {
namespace {

class SecondCameraRun : public ::testing::Test {
protected:
    Program start(const std::vector<std::string>& more, const std::string& also = "demo:focus") const {
        std::vector<std::string> arguments{"process",  "demo:cells", "--size", "64x48",    "--fps",
                                           "100",      "--upload",   "copy",   "--output", "copy",
                                           "--record", "run.tif",    "--also", also};
        for (const char* option : {"size=40x32", "fps=25", "upload=copy", "output=copy"})
            arguments.insert(arguments.end(), {"--also-set", option});
        arguments.insert(arguments.end(), more.begin(), more.end());
        return {folder.path(), arguments};
    }

    std::vector<double> arrivals(const std::string& stem) const {
        return csv_numbers(folder / (stem + ".frames.csv"), "host_time_s");
    }

    void expect_every_listed_frame(const std::string& stem, SourceSettings demo) const {
        demo.fps = 0;
        const auto expected = open_source(demo);
        const auto recorded = open_source({.location = folder / (stem + ".tif")});
        const std::vector<double> numbers = csv_numbers(folder / (stem + ".frames.csv"), "camera_frame");
        ASSERT_GE(recorded->info().frames, std::ssize(numbers));
        for (const double number : numbers) {
            expected->seek(static_cast<std::int64_t>(number));
            ASSERT_EQ(read_image(*recorded)->image.bytes, read_image(*expected)->image.bytes) << number;
        }
    }

    TempDir folder;
};

TEST_F(SecondCameraRun, CoversTheFirstOnOneClock) {
    const ProgramOutcome outcome = start({"--frames", "60"}).wait();
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const std::vector<double> first = arrivals("run");
    const std::vector<double> second = arrivals("run-camera2");
    EXPECT_THAT(outcome.out, ::testing::HasSubstr("Recorded " + std::to_string(second.size()) +
                                                  " frames of the second camera"));
    EXPECT_EQ(nlohmann::json::parse(read_file(folder / "run-camera2.json")).at("cameras"),
              nlohmann::json::array({"run.tif", "run-camera2.tif"}));

    const auto step = InStep::of(folder / "run.tif", folder / "run-camera2.tif");
    ASSERT_TRUE(step);
    const std::size_t frame = step->second_frame(30);
    EXPECT_LE(second.at(frame), first.at(30));
    EXPECT_GT(second.at(frame + 1), first.at(30));
}

TEST_F(SecondCameraRun, LosesNothingListedWhenKilled) {
    Program program = start({});
    ASSERT_TRUE(eventually([&] {
        return std::ranges::all_of(
            std::array{"run.frames.csv", "run-camera2.frames.csv"}, [&](const char* name) {
                return exists(folder / name) && std::ranges::count(read_file(folder / name), '\n') > 20;
            });
    }));
    program.send(SIGKILL);
    program.wait();
    expect_every_listed_frame("run", {.location = "demo:cells", .size = Size{64, 48}});
    expect_every_listed_frame("run-camera2", {.location = "demo:focus", .size = Size{40, 32}});
    EXPECT_TRUE(InStep::of(folder / "run.tif", folder / "run-camera2.tif"));
}

TEST_F(SecondCameraRun, RecordingsOfDifferentRunsAreNotInStep) {
    ASSERT_EQ(start({"--frames", "10"}).wait().status, 0);
    ASSERT_EQ(start({"--frames", "10", "--record", "later.tif"}).wait().status, 0);
    EXPECT_FALSE(InStep::of(folder / "run.tif", folder / "later-camera2.tif"));
}

TEST_F(SecondCameraRun, OneThatCannotOpenIsNamedAndLeavesNoFile) {
    const ProgramOutcome outcome = start({}, "absent.tif").wait();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, ::testing::ContainsRegex("^[^\n]*Second camera: [^\n]*absent.tif[^\n]*\n$"));
    EXPECT_TRUE(is_empty(folder.path()));
}

TEST_F(SecondCameraRun, ItsFileIsNotReplacedAndItsOptionsAreChecked) {
    EXPECT_EQ(start({"--also-set", "bin=0"}).wait().status, 2);
    EXPECT_EQ(start({"--also-set", "bin"}).wait().status, 2);
    write_file(folder / "run-camera2.tif", "mine");
    EXPECT_EQ(start({"--frames", "5"}).wait().status, 1);
    EXPECT_EQ(read_file(folder / "run-camera2.tif"), "mine");
}

}  // namespace
}  // namespace ringscope::test
