// Whole movies: accuracy against known truth, the table of shifts, and what is said about bad input.

#include <fmt/format.h>

#include <cstdlib>

#include "core/files/tiff_stack_writer.h"
#include "core/replay/as_recorded.h"
#include "tests/motion/runs.h"
#include "tests/motion/scenes.h"
#include "tests/support/errors.h"
#include "tests/support/table.h"

namespace ringscope::test {
namespace {

/// The RMS length of the errors from frame `from` on, with their median removed.
double shift_error(const WholeRun& run, const std::filesystem::path& truth, std::size_t from) {
    double squares = 0;
    for (const auto& [name, axis] : {std::pair{"dx", &Shift::dx}, {"dy", &Shift::dy}}) {
        const std::vector<double> wanted = csv_numbers(truth, name);
        std::vector<double> errors;
        for (std::size_t i = from; i < wanted.size(); ++i)
            errors.push_back(run.frames.at(static_cast<std::int64_t>(i)).shift.value().*axis - wanted[i]);
        std::ranges::sort(errors);
        const double median = errors.at(errors.size() / 2);
        for (const double error : errors)
            squares += std::pow(error - median, 2) / static_cast<double>(errors.size());
    }
    return std::sqrt(squares);
}

class MotionMovies : public ::testing::Test {
protected:
    std::string save(const std::string& name, const std::vector<Image>& frames) const {
        TiffStackWriter stack(folder / name, {});
        for (const Image& frame : frames) stack.append(std::array{frame.view()});
        stack.finish();
        return folder / name;
    }

    static constexpr Size size{96, 80};
    TempDir folder;
};

TEST_F(MotionMovies, ReachesItsTargetsOnLargeFramesWithKnownMotion) {
    const auto tool = shared_data("../tools/moving-movie");
    if (!tool) GTEST_SKIP() << "RINGSCOPE_SHARED is not set";
    const std::string movie = folder / "m.tif";
    const OptionValues corrections{{"dark", folder / "m.dark.tif"}, {"flat", folder / "m.flat.tif"}};
    for (const auto& [options, target] : {std::pair<std::string, double>{"--photons 0.1", 0.28},
                                          {"--photons 10", 0.027},
                                          {"--scene 1p --pattern", 0.075}}) {
        const std::string command = fmt::format(
            "/usr/bin/python3 '{}' '{}' --frames 100 --seed 5 {} >/dev/null", tool->string(), movie, options);
        ASSERT_EQ(std::system(command.c_str()), 0);
        const bool has_pattern = options.ends_with("pattern");
        const WholeRun run = run_whole(with_options(motion_settings_with({{"source", movie}}),
                                                    has_pattern ? corrections : OptionValues{}));
        EXPECT_LE(shift_error(run, folder / "m.shifts.csv", 30), target) << options;
        EXPECT_EQ(run.says("no flat field"), !has_pattern);
    }
}

TEST_F(MotionMovies, AgreesWithOtherToolsOnARealMovieThatIsShorterThanTheTemplate) {
    const auto movie = shared_data("two_photon_moving.tif");
    if (!movie) GTEST_SKIP() << "RINGSCOPE_SHARED is not set";
    const WholeRun run = run_whole(motion_settings_with({{"source", *movie}}));
    EXPECT_LE(shift_error(run, shared_data("two_photon_moving_shifts.csv").value(), 0), 0.3);
    EXPECT_TRUE(run.says("The template takes 30 frames and two_photon_moving.tif has 20"));
}

TEST_F(MotionMovies, SavesShiftsAndSaysWhichFramesItCouldNotPutRight) {
    Settings settings = motion_settings_with(
        {{"source", save("m.tif", {spots(size), spots(size, 2, -1), filled(size, NAN), spots(size, 0, 8)})},
         {"template", "first:1"},
         {"max-shift", "5"}});
    settings.rois = {{"safe", RoiShape::rectangle, {{{20, 20}, {40, 40}}}},
                     {"low", RoiShape::rectangle, {{{20, 76}, {30, 79}}}}};
    const WholeRun run = run_whole(settings, {{{"shifts", folder / "s.csv"}}});
    EXPECT_TRUE(read_file(folder / "s.csv").starts_with("frame,time_s,dx,dy,score,at_limit\n0,,0,0,1,0\n"));
    EXPECT_NEAR(csv_numbers(folder / "s.csv", "dx").at(1), 2, 0.05);
    EXPECT_EQ(csv_numbers(folder / "s.csv", "dy").at(3), 5);
    EXPECT_EQ(csv_column(folder / "s.csv", "score").at(2), "");
    EXPECT_EQ(csv_numbers(folder / "s.csv", "at_limit"), (std::vector<double>{0, 0, 0, 1}));
    EXPECT_TRUE(run.says("Frame 2 has no features"));
    EXPECT_TRUE(run.says("Frame 3 has moved beyond the search limit of 5 pixels"));
    EXPECT_TRUE(run.says("In frame 3, motion has taken pixels of the ROI \"low\" out")) << run.said;

    const WholeRun sound = run_whole(with_options(settings, {{"frames", "2"}}));
    for (const char* words : {"no features", "search limit", "out of the frame", "The template takes"})
        EXPECT_FALSE(sound.says(words)) << words;
}

TEST_F(MotionMovies, TakesATemplateFileAndKeepsItWithARecording) {
    const Settings settings =
        motion_settings_with({{"source", save("m.tif", {spots(size), spots(size, 1, 1)})},
                              {"template", save("t.tif", {spots(size, 3, -2)})},
                              {"crop", "4,4,88,72"}});
    const WholeRun run = run_whole(settings, {}, RecordingOptions{folder / "run.tif"});
    EXPECT_NEAR(run.frames.at(0).shift->dx, -3, 0.05);
    EXPECT_NEAR(run.frames.at(1).shift->dy, 3, 0.05);
    EXPECT_TRUE(
        fails_with([&] { check_outputs({{folder / "t.tif"}}, inputs_of(settings), true); }, "an input"));

    std::filesystem::remove(folder / "t.tif");
    const Settings file = motion_settings_with({{"source", folder / "run.tif"}});
    EXPECT_TRUE(run_whole(AsRecorded::load(file.source.location)->over(file)).frames == run.frames);

    const WholeRun refused =
        run_whole(with_options(settings, {{"template", save("u.tif", {spots({64, 64})})}}));
    EXPECT_TRUE(refused.frames.empty());
    EXPECT_TRUE(refused.says("as the template. It is 64x64, and the frames are 96x80")) << refused.said;
}

TEST_F(MotionMovies, MovesTheFramesOfAReferenceStackOntoTheTemplate) {
    const WholeRun run = run_whole(
        motion_settings_with({{"source", save("m.tif", {spots(size), spots(size, 1.5, 1)})},
                              {"op", "diff"},
                              {"reference", save("r.tif", {spots(size, -4, 2), spots(size, 3.5, 0)})}}));
    ASSERT_EQ(run.frames.size(), 2U);
    for (const auto& [number, frame] : run.frames) EXPECT_LT(frame.statistics.mean.value(), 0.5) << number;
}

TEST(MotionOptions, RefuseNonsenseAndAreSavedOnlyIfSet) {
    for (const OptionValue& value : OptionValues{{"motion", "elastic"},
                                                 {"max-shift", "0"},
                                                 {"max-shift", "513"},
                                                 {"template", "first:0"},
                                                 {"template", "first"}})
        EXPECT_TRUE(fails_with([&] { with_options({}, {value}); },
                               "--" + value.name + " " + value.text + ": expected"));
    EXPECT_EQ(options_to_save(with_options({}, {{"motion", "none"}})), options_to_save({}));
    const Settings set = with_options({}, {{"motion", "rigid"}, {"max-shift", "7"}, {"template", "t.tif"}});
    EXPECT_EQ(with_options({}, options_to_save(set)), set);
    EXPECT_EQ(with_source(set, {.location = "other.tif"}).process.motion,
              (MotionSettings{MotionModel::rigid, 7}));
}

}  // namespace
}  // namespace ringscope::test
