#include <nlohmann/json.hpp>

#include "core/experiment/experiment.h"
#include "core/experiment/run_file.h"
#include "tests/engine/stream_fixture.h"
#include "tests/loop/pseudo_terminal.h"

namespace ringscope::test {
namespace {

using FiredNumbers = std::vector<std::int64_t>;

/// The fake sources' values first exceed 900 in frame 11, and cross it next in frame 20.
class Loop : public StreamFixture {
protected:
    void arm(Mode mode, const std::string& source) {
        start(mode);
        loop.emplace(*stream, [](const std::string&) {});
        loop->links().open_and_wait({parse_send_address(line.address), parse_markers_address(line.address)});
        settings.rois = {test_box("other", 2), test_box("cell", 4)};
        settings = with_options(settings, {{"source", source}, {"trigger", "cell>900"}, {"hysteresis", "0"}});
    }

    static FiredNumbers crossings(std::int64_t first, std::int64_t end) {
        FiredNumbers frames;
        for (std::int64_t frame = first; frame < end; ++frame) {
            if (fake_value(frame) > 900 && fake_value(frame - 1) <= 900) frames.push_back(frame);
        }
        return frames;
    }

    FiredNumbers fired() const {
        FiredNumbers frames;
        for (const Marker& marker : stream->status().markers) {
            if (marker.firing) frames.push_back(marker.frame);
        }
        return frames;
    }

    /// Returns once processing has served every request so far.
    void settle() {
        std::promise<void> served;
        stream->request([&](Processor&) { served.set_value(); });
        served.get_future().wait();
    }

    PseudoTerminal line;
    std::optional<ClosedLoop> loop;
};

TEST_F(Loop, MarksTheLastFramesOfARecordingThatRunsAheadOfProcessing) {
    world->frames = 12;
    arm(Mode::batch, "file");
    stream->start_recording({.path = folder / "run.tif"});
    struct Brake final : Sink {
        void take(FrameResult& /*result*/) override {
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
        }
    };
    run_file({.settings = settings, .sink = std::make_shared<Brake>()}, *stream,
             [](const StreamStatus&, const std::vector<Notice>&) { return true; });

    const auto run = nlohmann::json::parse(read_file(folder / "run.json"));
    ASSERT_EQ(run.at("markers").size(), 1);
    EXPECT_EQ(run["markers"][0]["frame"], 11);
    EXPECT_GE(run["markers"][0]["delay_ms"], run["markers"][0]["latency_ms"]);
    EXPECT_EQ(run["triggers"]["median_delay_ms"], run["markers"][0]["delay_ms"]);
    EXPECT_TRUE(eventually([&] { return line.received() == "\x01"; }));
}

TEST_F(Loop, FiresWhileAFilePlaysButNotOnSeeksStepsRedrawsOrInTheBackground) {
    arm(Mode::interactive, "file");
    stream->apply(settings);
    ASSERT_TRUE(reaches(RunState::ended));
    const FiredNumbers played = crossings(0, 40);
    ASSERT_GT(played.size(), 2);
    EXPECT_EQ(fired(), played);

    stream->player().set_playing(false);
    for (const std::int64_t frame : {10, 11, 5, 16, 10}) {
        stream->player().seek(frame);
        ASSERT_TRUE(shown(frame));
    }
    stream->player().step(1);
    ASSERT_TRUE(shown(11));
    stream->retake_contrast();
    apply({{"average", "2"}});
    settle();
    FakeDevice other_device;
    const StreamStatus background =
        run_file({settings}, setup_for(Mode::batch, other_device),
                 [](const StreamStatus&, const std::vector<Notice>&) { return true; });
    EXPECT_EQ(background.frames_processed, 40);
    EXPECT_TRUE(background.markers.empty());
    EXPECT_EQ(fired(), played);
    EXPECT_TRUE(eventually([&] { return line.received().size() == played.size(); }));
}

TEST_F(Loop, DoesNotFireOnTheFrameThatASeekLandsOnWhilePlaying) {
    world->frames = 13;
    arm(Mode::interactive, "file");
    stream->apply(settings);
    ASSERT_TRUE(reaches(RunState::ended));
    ASSERT_LE(fake_value(12), 900);
    stream->player().seek(11);
    ASSERT_TRUE(has_processed(15));
    EXPECT_EQ(fired(), FiredNumbers{11});
}

TEST_F(Loop, TakesANewThresholdBelowTheTraceForNoCrossing) {
    arm(Mode::interactive, "camera");
    stream->apply(settings);
    send_slowly(5);
    apply({{"trigger", "cell>150"}});
    settle();
    send_slowly(6);
    EXPECT_EQ(fired(), FiredNumbers{});
}

TEST_F(Loop, IsDisarmedByAnotherSource) {
    arm(Mode::interactive, "camera");
    stream->apply(settings);
    send_slowly(2);
    apply({{"source", "file"}});
    EXPECT_TRUE(was_told(Notice::Level::warning, "disarmed"));
    ASSERT_TRUE(reaches(RunState::ended));
    EXPECT_EQ(fired(), crossings(0, 40));
    EXPECT_EQ(stream->status().markers.at(0).label, "trigger (not sent)");
    EXPECT_EQ(line.received(), "");
}

TEST_F(Loop, SaysWhenItsRoiIsDeleted) {
    arm(Mode::interactive, "camera");
    stream->apply(settings);
    send_slowly(2);
    settings.rois.pop_back();
    stream->apply(settings);
    EXPECT_TRUE(was_told(Notice::Level::error, R"(watches "cell", and no ROI's trace has that name)"));
    send_slowly(12);
    EXPECT_EQ(fired(), FiredNumbers{});
}

TEST_F(Loop, LosesNoFrameToAnUnpluggedDevice) {
    arm(Mode::interactive, "camera");
    stream->apply(settings);
    send_slowly(13);
    line.write("A");
    ASSERT_TRUE(eventually([&] { return loop->links().status().bytes_marked == 1; }));
    line.unplug();
    EXPECT_TRUE(was_told(Notice::Level::error, "unplugged"));
    send_slowly(9);
    settle();

    const StreamStatus status = stream->status();
    EXPECT_EQ(status.timing.drops.processing, 0);
    std::vector<std::pair<std::int64_t, std::string>> markers;
    markers.reserve(status.markers.size());
    for (const Marker& marker : status.markers) markers.emplace_back(marker.frame, marker.label);
    EXPECT_EQ(markers, (decltype(markers){{11, "trigger"}, {12, "serial 65"}, {20, "trigger (not sent)"}}));
}

TEST_F(Loop, MarksTheOtherCameraToo) {
    FakeDevice other_device;
    Experiment experiment;
    Stream& first = experiment.add_stream(setup_for(Mode::interactive, device));
    Stream& second = experiment.add_stream(setup_for(Mode::interactive, other_device));
    second.apply(with_options({}, {{"source", "camera"}}));
    send(3);
    ASSERT_TRUE(eventually([&] { return second.status().frames_processed == 3; }));
    settings.rois = {test_box("cell", 4)};
    first.apply(with_options(settings, {{"source", "file"}, {"trigger", "cell>50"}}));
    ASSERT_TRUE(eventually([&] { return !second.status().markers.empty(); }));
    EXPECT_EQ(second.status().markers, (std::vector<Marker>{{2, Seconds(0.002), "trigger (not sent)"}}));
    EXPECT_EQ(first.status().markers.size(), 1);
}

}  // namespace
}  // namespace ringscope::test
