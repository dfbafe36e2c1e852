// The real program, with no display.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>

#include "tests/cli/program.h"
#include "tests/figure/pdf_reader.h"
#include "tests/support/released.h"

namespace ringscope::test {
namespace {

class FigureCommand : public ::testing::Test {
protected:
    ProgramOutcome process(std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(), "process");
        arguments.insert(arguments.end(), {"--device", "0", "--upload", "copy", "--output", "copy"});
        return Program(folder.path(), arguments).wait();
    }
    ProgramOutcome process_demo(std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(), {"demo", "--size", "160x120", "--frames", "6"});
        return process(std::move(arguments));
    }

    TempDir folder;
};

TEST_F(FigureCommand, ARecordingGivesItsRoisAndMarkers) {
    copy(released_files("0.1.0"), folder / "day");
    const ProgramOutcome run =
        process({"day/run.tif", "--as-recorded", "--figure", "f.pdf", "--figure-image", "correlation"});
    ASSERT_EQ(run.status, 0) << run.err;
    const auto meta = nlohmann::json::parse(read_file(folder / "f.pdf.meta.json"));
    EXPECT_EQ(meta["frames_written"], 40);
    EXPECT_EQ(meta["finished"], true);
    ASSERT_EQ(meta["markers"].size(), 1U);
    const std::string text = pdf_text(folder / "f.pdf");
    EXPECT_THAT(text, ::testing::HasSubstr("Local correlation over 40 frames"));
    EXPECT_THAT(text, ::testing::HasSubstr(meta["markers"][0]["label"].get<std::string>()));
    ASSERT_EQ(meta["settings"]["rois"].size(), 2U);
    for (const auto& roi : meta["settings"]["rois"])
        EXPECT_THAT(text, ::testing::HasSubstr(roi["name"].get<std::string>()));
}

TEST_F(FigureCommand, ALiveSourceGivesAPngAndAnAnnotatedMovie) {
    const ProgramOutcome run =
        process_demo({"--figure", "f.png", "--rendered", "r.tif", "--annotate", "scale-bar", "--lut", "red"});
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(cv::imread(folder / "f.png").cols, 2126);
    cv::Mat green;
    cv::extractChannel(cv::imread(folder / "r.tif"), green, 1);
    ASSERT_EQ(green.size(), cv::Size(160, 120));
    EXPECT_EQ(cv::countNonZero(green.rowRange(0, 90)), 0);
    EXPECT_GT(cv::countNonZero(green == 255), 30) << "the white bar";
}

TEST_F(FigureCommand, RefusesWhatItCannotDoAndTouchesNothing) {
    write_file(folder / "old.pdf", "mine");
    const auto refused = [&](const std::vector<std::string>& arguments, int status, const char* cause) {
        const ProgramOutcome run = process_demo(arguments);
        EXPECT_EQ(run.status, status);
        EXPECT_THAT(run.err, ::testing::HasSubstr(cause));
    };
    refused({"--figure", "f.svg"}, 2, "must end in .pdf or .png");
    refused({"--figure", "f.pdf", "--figure-rois", "2"}, 2, "there are no ROIs");
    refused({"--figure", "old.pdf"}, 1, "--overwrite");
    EXPECT_EQ(read_file(folder / "old.pdf"), "mine");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

}  // namespace
}  // namespace ringscope::test
