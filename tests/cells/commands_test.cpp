#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/rois/roi_file.h"
#include "core/sources/open_source.h"
#include "core/sources/read_image.h"
#include "tests/cells/drawn_cells.h"
#include "tests/cli/program.h"

namespace ringscope::test {
namespace {

class CellCommands : public ::testing::Test {
protected:
    void SetUp() override { drawn.save(folder / "movie.tif"); }

    /// The words are separated by spaces.
    ProgramOutcome run(const std::string& line) const {
        std::istringstream words(line + " --device 0 --upload copy --output copy");
        return Program(folder.path(), {std::istream_iterator<std::string>(words), {}}).wait();
    }

    void expect_refusal(const std::string& line, int status, std::string_view cause) const {
        const ProgramOutcome outcome = run(line);
        EXPECT_EQ(outcome.status, status) << line;
        EXPECT_NE(outcome.err.find(cause), std::string::npos) << line << ": " << outcome.err;
    }

    bool python_succeeds(const std::string& arguments) const {
        return std::system(fmt::format("cd '{}' && /usr/bin/python3 -B {}", folder.path().string(), arguments)
                               .c_str()) == 0;
    }

    nlohmann::json metadata(const std::string& name) const {
        return nlohmann::json::parse(read_file(folder / (name + ".meta.json")));
    }
    std::unique_ptr<Source> open(const std::string& name) const {
        return open_source({.location = folder / name}, {});
    }

    const DrawnCells drawn{};
    const TempDir folder;
};

TEST_F(CellCommands, ProjectionsEqualNumpyAndAreCalibrated) {
    if (!python_succeeds("-c 'import tifffile' 2>/dev/null")) GTEST_SKIP() << "needs python3-tifffile";
    // With this offset about a sixth of the references are not positive, which makes NaN.
    const ProgramOutcome outcome =
        run("process movie.tif --bin 2 --offset 990.1 --op dff --reference previous --out result.tif "
            "--projection mean:mean.tif "
            "--projection max:max.tif --projection std:std.tif --projection correlation:correlation.tif");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(python_succeeds("'" RINGSCOPE_CELLS_TESTS "/check_projections.py' ."));
    EXPECT_EQ(open("std.tif")->info().pixel_size_um, 1.0);
    const nlohmann::json about = metadata("std.tif");
    EXPECT_EQ(about["projection"],
              (nlohmann::json{{"frames", 96}, {"first_frame", 0}, {"last_frame", 95}, {"kind", "std"}}));
    EXPECT_EQ(about["frames_written"], 96);
    EXPECT_EQ(about["last_frame"], 95);
    EXPECT_EQ(about["finished"], true);
}

TEST_F(CellCommands, AProjectionNeedsAKindAndAFreeTiff) {
    expect_refusal("process movie.tif --projection median:a.tif", 2, "expected KIND:FILE.tif");
    expect_refusal("process movie.tif --projection mean", 2, "expected KIND:FILE.tif");
    expect_refusal("process movie.tif --projection mean:", 2, "expected KIND:FILE.tif");
    expect_refusal("process movie.tif --projection mean:a.png", 2, "must end in .tif");
    expect_refusal("process movie.tif --projection mean:a.tif --projection max:a.tif", 2, "Two outputs");
    expect_refusal("process movie.tif --projection mean:a.tif --projection mean:b.tif", 2, "twice");
    expect_refusal("process movie.tif --projection mean:movie.tif --overwrite", 1, "input");
    write_file(folder / "old.tif", "old");
    expect_refusal("process movie.tif --projection mean:old.tif", 1, "--overwrite");
    EXPECT_EQ(read_file(folder / "old.tif"), "old");
}

TEST_F(CellCommands, CellsBecomeRoisAndLabelsWhateverTheOperation) {
    const ProgramOutcome outcome =
        run("cells movie.tif --diameter 12 --op subtract --out RoiSet.zip --labels labels.tif");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_NE(outcome.out.find("Found 4 cells: 3 by activity and 1 in the mean image"), std::string::npos)
        << outcome.out;
    EXPECT_NE(outcome.out.find("proposal"), std::string::npos);
    const std::vector<Roi> rois = load_rois(folder / "RoiSet.zip");
    const Image labels = read_image(*open("labels.tif")).value().image;
    ASSERT_EQ(labels.format.pixel.type, PixelType::mono16);
    EXPECT_EQ(labels.view().grey(0), 0);
    for (std::size_t cell = 0; cell < DrawnCells::clear_cells; ++cell) {
        const Vertex at = drawn.centre(cell);
        const auto label =
            static_cast<std::size_t>(labels.view().grey(static_cast<std::size_t>(at.y * 96 + at.x)));
        EXPECT_EQ(rois.at(label - 1).name, fmt::format("cell{}", label));
        EXPECT_TRUE(drawn.is_outline_of(cell, rois.at(label - 1).outlines.at(0)));
    }
    EXPECT_EQ(metadata("RoiSet.zip")["cells"]["frames"], 96);
    expect_refusal("cells movie.tif --diameter 12 --out RoiSet.zip", 1, "--overwrite");
}

TEST_F(CellCommands, CellsAreFoundLive) {
    const ProgramOutcome outcome =
        run("cells demo --size 320x240 --fps 100 --frames 60 --diameter 14 --out live.zip");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(metadata("live.zip")["source"]["live"], true);
    EXPECT_GE(load_rois(folder / "live.zip").size(), 3U);
}

TEST_F(CellCommands, CellsRefusesBadInputAndWritesNothing) {
    expect_refusal("cells movie.tif --out a.zip", 2, "--diameter");
    expect_refusal("cells movie.tif --diameter 12", 2, "--out");
    for (const std::string value : {"0", "nan", "wide"})
        expect_refusal("cells movie.tif --out a.zip --diameter " + value, 2, "--diameter " + value);
    expect_refusal("cells movie.tif --diameter 12 --sensitivity 2 --out a.zip", 2, "from 0 to 1");
    expect_refusal("cells movie.tif --diameter 12 --out a.roi", 2, ".zip");
    expect_refusal("cells movie.tif --diameter 12 --out a.zip --labels movie.tif --overwrite", 1, "input");
    expect_refusal("cells movie.tif --diameter 90 --out a.zip", 1, "96x80");
    expect_refusal("cells movie.tif --diameter 12 --crop 36,36,28,44 --out a.zip", 1,
                   "No cells of about 12 pixels");
    EXPECT_FALSE(exists(folder / "a.zip"));
}

TEST_F(CellCommands, MostCellsOfMovingMoviesAreFoundOnLargeFrames) {
    const auto tool = shared_data("../tools/moving-movie");
    if (!tool) GTEST_SKIP() << "needs ../shared";
    for (const std::string scene : {"2p", "1p"}) {
        ASSERT_TRUE(python_succeeds(
            fmt::format("'{}' made.tif --scene {} --seed 20 --size 192", tool->string(), scene)));
        const ProgramOutcome outcome =
            run("cells made.tif --motion rigid --diameter 12 --out a.zip --labels a.tif --overwrite");
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_TRUE(python_succeeds("'" RINGSCOPE_CELLS_TESTS "/score_cells.py' made a.tif 0.9")) << scene;
    }
}

}  // namespace
}  // namespace ringscope::test
