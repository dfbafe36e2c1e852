#include <gtest/gtest.h>

#include <csignal>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/sources/open_source.h"
#include "tests/cli/program.h"
#include "tests/support/eventually.h"
#include "tests/support/table.h"

namespace ringscope::test {
namespace {

class Cli : public ::testing::Test {
protected:
    static std::vector<std::string> words_of(const std::string& line) {
        std::istringstream text(line);
        return {std::istream_iterator<std::string>(text), {}};
    }

    ProgramOutcome run(const std::string& line, const std::vector<std::string>& environment = {}) {
        return Program(folder.path(), words_of(line), environment).wait();
    }

    ProgramOutcome succeed(const std::string& line, const std::vector<std::string>& environment = {}) {
        ProgramOutcome outcome = run(line, environment);
        EXPECT_EQ(outcome.status, 0) << line << '\n' << outcome.err;
        return outcome;
    }

    void expect_failure(const std::string& line, int status, const std::string& cause,
                        const std::vector<std::string>& environment = {}) {
        const ProgramOutcome outcome = run(line, environment);
        EXPECT_EQ(outcome.status, status) << line << '\n' << outcome.err;
        EXPECT_NE(outcome.err.find(cause), std::string::npos) << line << '\n' << outcome.err;
        EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << line << '\n' << outcome.err;
    }

    /// Makes the public recordings appear as data/.
    bool link_shared_data() {
        const auto manifest = shared_data("manifest.tsv");
        if (manifest) create_directory_symlink(absolute(manifest->parent_path()), folder / "data");
        return manifest.has_value();
    }

    void write_two_rois() {
        write_file(folder / "rois.json",
                   R"({"format_version": 1, "options": {"op": "dff", "offset": 90.5}, "rois": [
            {"name": "left", "shape": "oval", "outlines": [[[2, 3], [30, 40]]]},
            {"name": "right", "shape": "rectangle", "outlines": [[[32, 0], [64, 48]]]}]})");
    }

    /// Every export of a short demo run, into a new folder. They come out the same for the same frames.
    static std::string exports_to(const TempDir& parent, const std::string& name) {
        create_directory(parent / name);
        return " --out " + name + "/v.tif --rendered " + name + "/r.tif --stats " + name +
               "/s.csv --histogram " + name + "/h.csv --traces " + name + "/t.csv";
    }

    void expect_same_exports(const std::string& a, const std::string& b,
                             std::initializer_list<const char*> files) {
        for (const char* file : files) {
            EXPECT_FALSE(read_file(folder / a / file).empty()) << file;
            EXPECT_TRUE(read_file(folder / a / file) == read_file(folder / b / file)) << file;
        }
    }

    // Naming the route spares each run the measurement behind `auto`.
    const std::string route = " --device 0 --upload copy --output copy";
    const std::string small_demo = "process demo --size 64x48" + route;
    TempDir folder;
};

TEST_F(Cli, HelpAndVersion) {
    EXPECT_EQ(succeed("--version").out, "ringscope " RINGSCOPE_VERSION "\n");
    EXPECT_NE(succeed("process --help").out.find("--histogram-range LO:HI"), std::string::npos);
}

TEST_F(Cli, WrongUsageExitsWithTwo) {
    expect_failure("process", 2, "SOURCE");
    expect_failure("process demo --colour red", 2, "--colour");
    expect_failure("process missing.tif --op speckle --window 4", 2, "--window 4: expected an odd number");
    expect_failure("process demo --dark d.tif --offset 3", 2, "--dark and --offset");
    expect_failure("process demo --every 2", 2, "--record");
    expect_failure("process demo --stats a.csv --histogram a.csv", 2, "a.csv");
    expect_failure("--preset calcum", 2, "calcium");
    EXPECT_EQ(Program(folder.path(), {"process", "demo", "--dark", ""}).wait().status, 2);
}

TEST_F(Cli, BadInputGetsOneLineAndLosesNothing) {
    write_file(folder / "empty.tif", "");
    write_file(folder / "damaged.tif", std::string("II*\0\xff\xff\xff\x7f", 8));
    write_file(folder / "damaged.avi", "RIFF this is not a film");
    write_file(folder / "kept.csv", "precious");
    const std::string outputs = " --frames 3 --record run.tif --histogram h.csv";
    for (const std::string name : {"missing.tif", "empty.tif", "damaged.tif", "damaged.avi"}) {
        expect_failure(std::string("process ").append(name).append(outputs), 1, name);
    }
    expect_failure(small_demo + " --stats kept.csv" + outputs, 1, "--overwrite");
    expect_failure(small_demo + " --stats no/folder.csv" + outputs, 1, "no/folder.csv");
    expect_failure(small_demo + " --op dff --output gl" + outputs, 1, "gl");
    expect_failure(small_demo + " --size 8000x8000 --op diff --reference lag:4096" + outputs, 1, "GB");
    expect_failure(small_demo + outputs, 1, "pocl-opencl-icd",
                   {"OCL_ICD_VENDORS=" + (folder / "no-drivers").string()});
    expect_failure("process damaged.tif --out ./damaged.tif --overwrite", 1, "input");
    expect_failure("demo", 1, "process");
    EXPECT_EQ(read_file(folder / "kept.csv"), "precious");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 4);
}

TEST_F(Cli, RecordedFramesTakeTheStrategyThatTheMetadataNames) {
    for (const std::string upload : {"pinned", "mapped", "zero-copy"}) {
        for (const char* fps : {"0", "5"}) {
            succeed(small_demo + " --frames 3 --record r.tif --timing t.csv --overwrite --upload " + upload +
                    " --fps " + fps);
            EXPECT_EQ(nlohmann::json::parse(read_file(folder / "r.json")).at("upload"), upload);
            EXPECT_EQ(csv_column(folder / "t.csv", "upload").at(0), upload) << fps;
        }
    }
}

TEST_F(Cli, OneRefusedPathCreatesAndEmptiesNothing) {
    write_file(folder / "s.csv", "kept");
    expect_failure(
        small_demo + " --frames 3 --overwrite --stats s.csv --histogram h.csv --timing absent/x.csv", 1,
        "x.csv");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
    EXPECT_EQ(read_file(folder / "s.csv"), "kept");
}

TEST_F(Cli, ATimeLapseOfAFileWithoutTimesReplacesNothing) {
    write_file(folder / "one.pgm", "P5 2 1 255 ab");
    write_file(folder / "kept.csv", "precious");
    const std::string command = "process one.pgm --record run.tif --every 2 --stats kept.csv --overwrite";
    expect_failure(command, 1, "--frame-interval");
    EXPECT_EQ(read_file(folder / "kept.csv"), "precious");
    EXPECT_TRUE(succeed(command + " --frame-interval 1").out.starts_with("Processed 1 frame"));
}

TEST_F(Cli, WarnsOfWhatWouldMislead) {
    const std::string warnings = succeed(small_demo + " --fps 0 --frames 8 --op dff --window 9").err;
    EXPECT_TRUE(warnings.starts_with("ringscope: warning: --window has no effect with --op dff.\n"))
        << warnings;
    EXPECT_NE(warnings.find("no dark frame or offset"), std::string::npos) << warnings;
    const std::string narrow = small_demo + " --fps 0 --frames 1 --histogram-range 9:99";
    EXPECT_TRUE(succeed(narrow + " --format mono8").err.starts_with("ringscope: warning: --histogram-range"));
    EXPECT_EQ(succeed(narrow).err, "");
}

TEST_F(Cli, ATableOnStandardOutputIsOnlyTheTable) {
    succeed(small_demo + " --fps 0 --frames 3 --stats s.csv");
    const ProgramOutcome piped = succeed(small_demo + " --fps 0 --frames 3 --stats /dev/stdout");
    EXPECT_EQ(piped.out, read_file(folder / "s.csv"));
    EXPECT_TRUE(piped.err.starts_with("Processed 3 frames")) << piped.err;
}

TEST_F(Cli, ItsOwnFilesInAFolderAreNoFrames) {
    const auto frames_in = [&](const std::string& name) {
        return nlohmann::json::parse(succeed("info --json " + name).out).at("frames");
    };
    create_directory(folder / "day");
    create_directory(folder / "results");
    succeed(small_demo + " --fps 0 --frames 2 --out results/dark.tif");
    EXPECT_EQ(frames_in("results"), 2);
    succeed(small_demo + " --fps 0 --frames 3 --dark results/dark.tif --record day/run.tif");
    ASSERT_TRUE(exists(folder / "day/run.dark.tif"));
    succeed("process day --op diff --out day/moved.tif" + route);
    EXPECT_EQ(frames_in("day"), 3);
}

TEST_F(Cli, AReferenceFileFollowsTheChosenPosition) {
    create_directory(folder / "stage");
    for (const auto& [name, grey] :
         {std::pair{"Pos0_t0", 10}, {"Pos0_t1", 20}, {"Pos1_t0", 100}, {"Pos1_t1", 106}})
        write_file(folder / "stage" / (std::string(name) + ".pgm"),
                   "P2 1 1 255 " + std::to_string(grey) + "\n");
    const std::string stats =
        succeed("process stage --position 1 --op subtract --reference stage --stats /dev/stdout" + route).out;
    EXPECT_NE(stats.find("\n0,,grey,-3,-3,-3,"), std::string::npos) << stats;
}

TEST_F(Cli, InfoDescribesASource) {
    const auto info =
        nlohmann::json::parse(succeed("info demo --json --size 20x10 --format mono10 --fps 50").out);
    const nlohmann::json expected{
        {"frames", nullptr},      {"width", 20}, {"height", 10},  {"format", "mono16"},
        {"significant_bits", 10}, {"fps", 50},   {"channels", 1}, {"positions", 1}};
    for (const auto& fact : expected.items()) EXPECT_EQ(info.at(fact.key()), fact.value()) << fact.key();
}

TEST_F(Cli, DevicesListsStrategiesOrWhatToInstall) {
    const auto report = nlohmann::json::parse(succeed("devices --json").out);
    EXPECT_EQ(report.at("devices").at(0).at("upload").at(0).at("supported"), true);
    EXPECT_NE(succeed("devices", {"OCL_ICD_VENDORS=" + (folder / "no-drivers").string()})
                  .out.find("pocl-opencl-icd"),
              std::string::npos);
}

TEST_F(Cli, MeasuresImageJsRoisToImageJsNumbers) {
    if (!link_shared_data()) GTEST_SKIP() << "needs the shared recordings";
    const std::string stack = "process data/imagej_u16_be_stack.tif" + route;
    const ProgramOutcome outcome = succeed(stack + " --rois data/polygon.roi --traces p.csv --stats s.csv");
    EXPECT_EQ(outcome.err, "");
    EXPECT_TRUE(outcome.out.starts_with("Processed 5 frames")) << outcome.out;
    succeed(stack + " --rois data/oval_left.roi --traces o.csv");
    const auto first_mean = [&](const char* file) {
        const std::string text = read_file(folder / file);
        return std::stod(text.substr(text.rfind(',', text.find("\n1,")) + 1));
    };
    EXPECT_NEAR(first_mean("p.csv"), 499.578308, 1e-6);
    EXPECT_EQ(first_mean("o.csv"), 504.375);
    EXPECT_EQ(csv_numbers(folder / "s.csv", "min").at(0), 477);
    EXPECT_NEAR(csv_numbers(folder / "s.csv", "mean").at(4) * 512 * 512, 131'612'762, 1e-3);
    EXPECT_TRUE(exists(folder / "s.csv.meta.json"));
}

TEST_F(Cli, ProcessesEveryFrameOfAVideo) {
    if (!link_shared_data()) GTEST_SKIP() << "needs the shared recordings";
    EXPECT_EQ(
        succeed("process data/cardiomyocyte_mjpeg.avi --preset motion --stats s.csv --timing t.json").err,
        "");
    const std::vector<double> largest = csv_numbers(folder / "s.csv", "max");
    ASSERT_EQ(largest.size(), 146U * 3);
    EXPECT_EQ(largest.front(), 0);
    EXPECT_GT(largest.back(), 0);
    EXPECT_TRUE(nlohmann::json::accept(read_file(folder / "t.json")));
}

TEST_F(Cli, ReplayingARecordingGivesTheLiveRunsNumbers) {
    write_two_rois();
    const std::string science = " --preset rois.json --reference first:4 --average 2";
    // Processing may hold eight recorded frames, so even a loaded machine drops none of these.
    const ProgramOutcome live =
        succeed(small_demo + " --fps 200 --frames 8 --record run.tif" + science + exports_to(folder, "live"));
    EXPECT_NE(live.out.find("0 by processing, 0 by the recorder"), std::string::npos) << live.out;
    succeed("process run.tif" + route + science + exports_to(folder, "replay"));
    EXPECT_EQ(csv_column(folder / "replay/t.csv", "left.raw").size(), 8U);
    expect_same_exports("live", "replay", {"s.csv", "h.csv", "t.csv"});
}

TEST_F(Cli, ExportsAreTheSameUnderAFrenchLocale) {
    const std::string make_locale = "localedef -i fr_FR -f UTF-8 " + (folder / "fr_FR.UTF-8").string();
    if (std::system(make_locale.c_str()) != 0) GTEST_SKIP() << "needs the package locales";
    write_two_rois();
    const std::string job =
        small_demo + " --fps 0 --frames 12 --preset rois.json --gamma 0.5 --pixel-size 0.65";
    succeed(job + exports_to(folder, "c"), {"LC_ALL=C"});
    succeed(job + exports_to(folder, "fr"), {"LC_ALL=fr_FR.UTF-8", "LOCPATH=" + folder.path().string()});
    expect_same_exports("c", "fr", {"v.tif", "r.tif", "s.csv", "h.csv", "t.csv"});
}

TEST_F(Cli, SignalsFinishEveryFile) {
    for (const int signal : {SIGINT, SIGTERM}) {
        const TempDir own;
        Program program(own.path(), words_of(small_demo + " --fps 200 --record run.tif --stats s.csv"));
        const bool running = eventually([&] {
            return exists(own / "run.frames.csv") &&
                   std::ranges::count(read_file(own / "run.frames.csv"), '\n') > 5;
        });
        program.send(signal);
        const ProgramOutcome outcome = program.wait();
        ASSERT_TRUE(running) << outcome.err;
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        const std::int64_t recorded = open_source({.location = own / "run.tif"})->info().frames.value();
        const std::int64_t dropped = std::stoi(outcome.out.substr(outcome.out.find("source, ") + 8));
        EXPECT_NE(outcome.out.find("Recorded " + std::to_string(recorded) + " frames"), std::string::npos)
            << outcome.out;
        EXPECT_EQ(std::ssize(csv_column(own / "s.csv", "frame")) + dropped, recorded);
    }
}

TEST_F(Cli, AnInterruptedFileDoesNotPassForDone) {
    Program program(folder.path(), words_of(small_demo + " --fps 0 --frames 1000000000 --stats s.csv"));
    EXPECT_TRUE(eventually([&] { return exists(folder / "s.csv") && file_size(folder / "s.csv") > 1000; }));
    program.send(SIGTERM);
    const ProgramOutcome outcome = program.wait();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.err, "ringscope: Interrupted after " +
                               std::to_string(csv_column(folder / "s.csv", "frame").size()) +
                               " frames; the files hold those.\n");
}

}  // namespace
}  // namespace ringscope::test
