// However a frame is reached, it has the shift and the result that it had when the source played through.

#include "core/replay/as_recorded.h"
#include "tests/motion/runs.h"
#include "tests/support/eventually.h"
#include "tests/support/table.h"

namespace ringscope::test {
namespace {

Settings moving_demo(const OptionValues& values) {
    return with_options(
        motion_settings_with({{"source", "demo:moving-cells"}, {"size", "96x80"}, {"template", "first:8"}}),
        values);
}

Settings moving_file(const OptionValues& values) {
    return with_options(moving_demo({{"fps", "0"}, {"frames", "70"}}), values);
}

OptionValues difference_from(std::int64_t frame) {
    return {{"op", "diff"}, {"reference", "frames:" + std::to_string(frame) + "-" + std::to_string(frame)}};
}

StreamSetup window_setup() {
    StreamSetup setup = real_setup();
    setup.frame_ready = [] {};
    return setup;
}

void expect_seeks_like_playing(const Settings& settings, const std::vector<std::int64_t>& frames) {
    const WholeRun played = run_whole(settings);
    Stream stream(window_setup());
    stream.apply(settings);
    stream.player().set_playing(false);
    for (const std::int64_t number : frames) {
        if (!played.frames.contains(number)) continue;  // The live run dropped it.
        stream.player().seek(number);
        std::optional<FrameNumbers> shown;
        ASSERT_TRUE(eventually([&] {
            const auto frame = stream.view().take_frame();
            if (frame && frame->measurements.stamp.number == number)
                shown = FrameNumbers::of(frame->measurements);
            return shown.has_value();
        }));
        EXPECT_TRUE(shown == played.frames.at(number)) << "frame " << number;
    }
}

TEST(MotionPlayback, ASeekGivesWhatPlayingGives) {
    for (const char* reference : {"first:4", "first:12", "lag:3"}) {
        SCOPED_TRACE(reference);
        expect_seeks_like_playing(moving_file({{"op", "dff"}, {"reference", reference}, {"average", "2"}}),
                                  {60, 5, 40, 9, 30, 0, 13});
    }
}

TEST(MotionPlayback, ChosenFramesAreMovedAsWhenTheyPlay) {
    for (const int frame : {3, 8, 50}) {
        const WholeRun run = run_whole(with_options(moving_file({{"average", "2"}}), difference_from(frame)));
        EXPECT_EQ(run.frames.at(frame).statistics.max, 0) << frame;
        EXPECT_GT(run.frames.at(frame + 1).statistics.max, 0);
    }
}

/// A camera whose run is recorded from the middle on.
class MotionReplay : public ::testing::Test {
protected:
    MotionReplay() {
        stream.request([this](Processor& processor) { processor.sinks().add(live); });
        stream.apply(settings);
    }

    void let_frames_pass(std::int64_t count) {
        const std::int64_t goal = stream.status().frames_processed + count;
        ASSERT_TRUE(eventually([&] { return stream.status().frames_processed >= goal; }));
    }

    /// One of the `values` must be another bin.
    void change(const OptionValues& values) {
        settings = with_options(settings, values);
        stream.apply(settings);
        ASSERT_TRUE(eventually([&] { return stream.status().recipe->bin == settings.process.bin; }));
    }

    Settings as_recorded() const {
        const Settings file = motion_settings_with({{"source", folder / "run.tif"}});
        return AsRecorded::load(file.source.location).value().over(file);
    }

    void expect_replay_like_live() {
        const std::vector<double> sequence = csv_numbers(folder / "run.frames.csv", "sequence");
        const auto seen = live->frames();
        int compared = 0;
        for (const auto& [number, numbers] : run_whole(as_recorded()).frames) {
            const auto same = seen.find(static_cast<std::int64_t>(sequence.at(number)));
            if (same == seen.end()) continue;  // The run ended before it was processed.
            EXPECT_TRUE(numbers == same->second) << "frame " << number;
            compared += numbers.shift && numbers.shift->dx != 0 ? 1 : 0;
        }
        EXPECT_GE(compared, 10);
    }

    TempDir folder;
    Settings settings = moving_demo({{"fps", "100"}, {"op", "dff"}, {"reference", "first:4"}});
    std::shared_ptr<NumberSink> live = std::make_shared<NumberSink>();
    Stream stream{window_setup()};
};

TEST_F(MotionReplay, GivesTheLiveShiftsThroughABaselineNewSettingsAndANewTemplate) {
    let_frames_pass(25);
    stream.start_recording({.path = folder / "run.tif"});
    let_frames_pass(12);
    stream.player().restart_baseline();
    let_frames_pass(12);
    change({{"bin", "2"}});
    let_frames_pass(12);
    stream.player().retake_template();
    let_frames_pass(20);
    stream.finish();
    expect_replay_like_live();
    EXPECT_TRUE(std::filesystem::exists(folder / "run.recorded-template.tif"));
    const auto last = std::ssize(csv_column(folder / "run.frames.csv", "sequence")) - 1;
    expect_seeks_like_playing(as_recorded(), {last - 2, 3, last - 16, 30, last - 8, 18});
}

TEST_F(MotionReplay, KeepsTheSceneInPlaceWhenOtherSettingsChange) {
    let_frames_pass(12);
    change({{"bin", "2"}, {"max-shift", "15"}});
    let_frames_pass(12);
    const auto is_a_first_frame = [](const auto& frame) { return frame.second.shift == Shift{0, 0, 1}; };
    EXPECT_EQ(std::ranges::count_if(live->frames(), is_a_first_frame), 1);
    change({{"bin", "1"}, {"offset", "5"}});
    let_frames_pass(4);
    EXPECT_EQ(std::ranges::count_if(live->frames(), is_a_first_frame), 2);
}

TEST_F(MotionReplay, MovesChosenFramesOntoTheSavedTemplate) {
    let_frames_pass(25);
    stream.start_recording({.path = folder / "run.tif"});
    let_frames_pass(15);
    stream.finish();
    const std::int64_t frame = std::next(run_whole(as_recorded()).frames.begin(), 3)->first;
    const WholeRun run = run_whole(with_overrides(as_recorded(), {difference_from(frame)}));
    EXPECT_EQ(run.frames.at(frame).statistics.max, 0);
}

}  // namespace
}  // namespace ringscope::test
