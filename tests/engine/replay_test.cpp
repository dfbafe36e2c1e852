// Live runs with changes in the middle, and their recordings played as recorded.

#include <map>
#include <nlohmann/json.hpp>
#include <random>

#include "core/experiment/run_file.h"
#include "core/experiment/traces.h"
#include "core/replay/as_recorded.h"
#include "core/replay/seek_plan.h"
#include "core/sources/open_source.h"
#include "tests/engine/stream_fixture.h"
#include "tests/support/table.h"

namespace ringscope::test {
namespace {

class ChangingRun : public StreamFixture {
protected:
    void start_camera(const OptionValues& values) {
        start(Mode::interactive);
        apply({{"source", "camera"}});
        apply(values);
        settle();
    }

    /// Waits until processing has served every request so far.
    void settle() {
        std::promise<void> served;
        stream->request([&](Processor&) { served.set_value(); });
        served.get_future().wait();
    }

    void change(const OptionValues& values) {
        apply(values);
        settle();
    }

    void set_baseline() {
        stream->player().restart_baseline();
        settle();
    }

    void record(std::optional<Seconds> every = {}) {
        // Processing can be done with a frame before the recorder has been offered it.
        std::promise<void> offered;
        stream->request(
            [&](Processor& processor) { processor.capture()->post([&](Source&) { offered.set_value(); }); });
        offered.get_future().wait();
        stream->start_recording({.path = folder / "run.tif", .every = every});
        settle();
    }

    /// Sends frames that are so late that processing takes only the newest of them.
    void send_with_drops(int frames) {
        std::promise<void> sent;
        std::promise<void> held;
        stream->request([&](Processor&) { held.set_value(), sent.get_future().wait(); });
        held.get_future().wait();
        const std::int64_t before = stream->status().frames_processed;
        world->camera_delay_ms = 300;
        send(frames);
        world->camera_delay_ms = 0;
        stream->set_camera_property(camera_property::gain, static_cast<double>(world->camera_sent % 10));
        EXPECT_TRUE(
            eventually([&] { return stream->status().camera->number("gain") == world->camera_sent % 10; }));
        sent.set_value();
        EXPECT_TRUE(has_processed(before + 1));
        settle();
    }

    StreamSetup file_setup(Mode mode) {
        StreamSetup setup = setup_for(mode, device);
        setup.open = open_source;
        return setup;
    }

    Settings as_recorded() const {
        const std::string location = folder / "run.tif";
        return AsRecorded::load(location).value().over({.source = {.location = location}});
    }

    /// The mean of each frame in a table of statistics, by the frame's number in the live run.
    std::map<int, double> means_in(const char* table, bool of_recording) const {
        const auto sequences = csv_numbers(folder / "run.frames.csv", "sequence");
        const auto frames = csv_numbers(folder / table, "frame");
        const auto means = csv_numbers(folder / table, "mean");
        std::map<int, double> result;
        for (std::size_t row = 0; row < frames.size(); ++row) {
            const double frame =
                of_recording ? sequences.at(static_cast<std::size_t>(frames[row])) : frames[row];
            result[static_cast<int>(frame)] = means[row];
        }
        return result;
    }

    std::map<int, double> replayed(const Settings& wanted) {
        const auto collect = [&](const StreamStatus&, const std::vector<Notice>& said) {
            notices.insert(notices.end(), said.begin(), said.end());
            return true;
        };
        const StreamStatus status =
            run_file({wanted, {{{"stats", folder / "replay.csv"}}, true}}, file_setup(Mode::batch), collect);
        EXPECT_EQ(status.failure, "");
        return means_in("replay.csv", true);
    }

    bool has_said(std::string_view words) const {
        return std::ranges::any_of(
            notices, [&](const Notice& notice) { return notice.text.find(words) != std::string::npos; });
    }

    nlohmann::json json_in(const char* file) const { return nlohmann::json::parse(read_file(folder / file)); }
};

class RandomRun : public ChangingRun, public ::testing::WithParamInterface<int> {};

TEST_P(RandomRun, ReplaysToTheLiveNumbersAlsoAfterAnySeek) {
    std::mt19937 random(GetParam());
    const auto below = [&](std::size_t limit) { return static_cast<int>(random() % limit); };
    const std::vector<OptionValues> changes{{{"op", "dff"}, {"reference", "first:4"}},
                                            {{"op", "subtract"}, {"reference", "mean:3"}},
                                            {{"op", "dff"}, {"reference", "first:2"}},
                                            {{"op", "none"}},
                                            {{"average", "3"}},
                                            {{"average", "1"}},
                                            {{"gamma", "2"}},
                                            {{"gamma", "1"}},
                                            {{"device", "1"}},
                                            {{"device", "0"}}};
    start_camera(changes.front());
    stream->start_exports({{{"stats", folder / "live.csv"}}});
    settle();
    send_slowly(GetParam() % 2 * 6);
    record();
    for (int step = 0; step < 14; ++step) {
        send_slowly(1 + below(6));
        const int action = below(6);
        if (action == 0) send_with_drops(2 + below(3));
        if (action == 1 || action == 2) set_baseline();
        if (action > 1) change(changes[below(changes.size())]);
    }
    send_slowly(2);
    stream->finish();

    std::map<int, double> live = means_in("live.csv", false);
    const int unrecorded = json_in("run.json")["first_frame"];
    live.erase(live.begin(), live.lower_bound(unrecorded));
    const std::map<int, double> replay = replayed(as_recorded());
    ASSERT_EQ(replay.size(), live.size());
    for (const auto& [frame, mean] : live) EXPECT_NEAR(replay.at(frame), mean, 1e-3) << frame;
    EXPECT_FALSE(has_said("may differ"));

    stream = std::make_unique<Stream>(file_setup(Mode::interactive));
    stream->apply(as_recorded());
    ASSERT_TRUE(has_processed(1));
    stream->player().set_playing(false);
    for (int seek = 0; seek < 40; ++seek) {
        const auto [frame, mean] = *std::next(live.begin(), below(live.size()));
        stream->player().seek(frame - unrecorded);
        settle();
        const auto result = shown(frame - unrecorded);
        ASSERT_TRUE(result);
        ASSERT_NEAR(value_of(*result), mean, 1e-3) << frame;
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomRun, ::testing::Range(0, 12));

TEST_F(ChangingRun, StepsPassOverFramesThatTheLiveRunSkipped) {
    start_camera({});
    record();
    send_slowly(2);
    send_with_drops(4);
    send_slowly(1);
    stream->finish();
    stream = std::make_unique<Stream>(file_setup(Mode::interactive));
    stream->apply(as_recorded());
    ASSERT_TRUE(reaches(RunState::ended));
    EXPECT_TRUE(was_told(Notice::Level::warning, "left out here too: 3 of 7."));
    for (const auto& [step, frame] : {std::pair{-1, 5}, {-1, 1}, {1, 5}}) {
        stream->player().step(step);
        ASSERT_TRUE(shown(frame));
    }
}

TEST_F(ChangingRun, ATimeLapseKeepsTheBaselineAndPutsAChangeOnTheNextRecordedFrame) {
    start_camera({{"op", "dff"}, {"reference", "first:3"}});
    stream->start_exports({{{"stats", folder / "live.csv"}}});
    record(Seconds(0.005));
    send_slowly(7);
    stream->add_marker("puff");
    set_baseline();
    send_slowly(14);
    stream->finish();
    const std::map<int, double> live = means_in("live.csv", false);
    const std::map<int, double> replay = replayed(as_recorded());
    ASSERT_EQ(replay.size(), 5U);
    for (const auto& [frame, mean] : replay) EXPECT_NEAR(mean, live.at(frame), 1e-3) << frame;
    EXPECT_EQ(as_recorded().replay->markers, (std::vector<Marker>{{2, {}, "puff"}}));
}

TEST_F(ChangingRun, FramesKeptFromBeforeThePressReplayWithTheirChanges) {
    start_camera({{"op", "dff"}, {"reference", "first:3"}});
    stream->start_exports({{{"stats", folder / "live.csv"}}});
    send_slowly(5);
    stream->set_pre_trigger(Seconds(600));
    send_slowly(3);
    set_baseline();
    send_slowly(4);
    record();
    send_slowly(2);
    stream->finish();
    const std::map<int, double> live = means_in("live.csv", false);
    const std::map<int, double> replay = replayed(as_recorded());
    EXPECT_GE(replay.size(), 9U);
    for (const auto& [frame, mean] : replay) EXPECT_NEAR(mean, live.at(frame), 1e-3) << frame;
}

TEST_F(ChangingRun, InTheWindowALaterDarkThatIsGoneEndsTheReplayButNotThePlaying) {
    start_camera({});
    record();
    send_slowly(6);
    stream->finish();
    nlohmann::json run = json_in("run.json");
    run["dark"] = R"([{"frame": 3, "file": "run.dark.tif"}])"_json;
    write_file(folder / "run.json", run.dump());
    stream = std::make_unique<Stream>(file_setup(Mode::interactive));
    stream->apply(as_recorded());
    EXPECT_TRUE(was_told(Notice::Level::error, "no longer played as recorded"));
    ASSERT_TRUE(reaches(RunState::ended));
    EXPECT_EQ(stream->settings().replay, nullptr);
    EXPECT_EQ(stream->status().frames_processed, 6);
}

TEST_F(ChangingRun, AnOverrideHoldsAtEveryFrameAndLeavesTheOtherChanges) {
    start_camera({{"op", "subtract"}, {"reference", "first:1"}});
    record();
    send_slowly(3);
    change({{"average", "2"}});
    send_slowly(3);
    set_baseline();
    send_slowly(3);
    stream->finish();
    const Settings recorded = as_recorded();
    const Settings later = settings_at(recorded, 4);
    EXPECT_EQ(later.process.average, 2);
    const SourceInfo source = open_source(recorded.source)->info();
    for (const auto& [frame, baseline] : {std::pair{2, 0.0}, {5, 3.0}, {8, 6.0}})
        EXPECT_EQ(baseline_frames_at(*recorded.replay, source, frame), (Range{baseline, baseline}));
    for (const Settings& overridden : {with_overrides(recorded, {{{"average", "1"}}}),
                                       with_edits(later, with_options(later, {{"average", "1"}}))}) {
        const std::map<int, double> replay = replayed(overridden);
        EXPECT_EQ(replay.at(5), fake_value(5) - fake_value(0));
        EXPECT_EQ(replay.at(8), fake_value(8) - fake_value(6));
    }
}

TEST_F(ChangingRun, SaysWhenTheBaselineOrTheHistoryCannotBeTheLiveOne) {
    start_camera({{"op", "dff"}, {"reference", "first:2"}, {"average", "2"}});
    send_slowly(4);
    record();
    send_slowly(4);
    stream->finish();
    EXPECT_FALSE(baseline_frames_at(*as_recorded().replay, open_source(as_recorded().source)->info(), 2));
    replayed(as_recorded());
    EXPECT_TRUE(has_said("drew on frames from before the recording"));
    EXPECT_FALSE(has_said("taken anew"));
    const auto plain = replayed(with_overrides(as_recorded(), {{{"average", "1"}}}));
    EXPECT_TRUE(has_said("the baseline is taken anew"));
    EXPECT_EQ(plain.at(7), fake_value(7) - (fake_value(4) + fake_value(5)) / 2.0);
    remove(folder / "run.recorded-baseline.tif");
    replayed(as_recorded());
    EXPECT_TRUE(has_said("The live run's baseline is lost"));
}

TEST_F(ChangingRun, CameraChangesAndSetBaselineAreInTheMetadataAtTheirFrames) {
    settings.rois = {test_box("a", 4)};
    start_camera({{"op", "dff"}, {"reference", "first:2"}});
    stream->start_exports({{{"stats", folder / "live.csv"}, {"timing", folder / "timing.csv"}}});
    record();
    send_slowly(3);
    stream->set_camera_property(camera_property::gain, 99.0);
    ASSERT_TRUE(eventually([&] { return stream->status().camera->number("gain") == 10; }));
    send_slowly(2);
    set_baseline();
    send_slowly(2);
    save_traces(*stream, folder / "saved.csv", false);
    ASSERT_TRUE(was_told(Notice::Level::info, "Saved the traces"));
    stream->finish();
    for (const char* file :
         {"run.json", "live.csv.meta.json", "timing.csv.meta.json", "saved.csv.meta.json"}) {
        const nlohmann::json meta = json_in(file);
        EXPECT_EQ(meta["camera"],
                  R"([{"frame": 0, "values": {"gain": 1}}, {"frame": 3, "values": {"gain": 10}}])"_json)
            << file;
        EXPECT_EQ(
            meta["changes"],
            R"([{"frame": 5, "patch": [{"op": "replace", "path": "/baseline_from", "value": 5}]}])"_json)
            << file;
    }
}

TEST_F(ChangingRun, ACameraChangeIsRecordedWhenProcessingHasFailed) {
    start_camera({});
    record();
    device.fails_at = 1;
    device.gone = true;
    send(2);
    ASSERT_TRUE(reaches(RunState::failed));
    stream->set_camera_property(camera_property::gain, 4.0);
    ASSERT_TRUE(eventually([&] { return stream->status().camera->number("gain") == 4; }));
    send(1);
    ASSERT_TRUE(eventually([&] { return stream->status().recording.recorded == 3; }));
    stream->finish();
    EXPECT_EQ(json_in("run.json")["camera"].back(), R"({"frame": 2, "values": {"gain": 4}})"_json);
}

TEST_F(ChangingRun, EditingRoisLiveKeepsTracesAndMarkers) {
    settings.rois = {test_box("gone", 2), test_box("a", 4)};
    start_camera({});
    Traces traces(*stream);
    send_slowly(2);
    stream->add_marker("puff");
    traces.update();
    settings.rois.push_back(test_box("b", 6));
    change({});
    send_slowly(1);
    settings.rois[1] = test_box("a", 5);
    change({});
    traces.update();
    send_slowly(1);
    settings.rois = {test_box("soma", 5), test_box("b", 6)};
    change({{"pixel-size", "2"}});
    send_slowly(1);
    settle();

    traces.update();
    const auto& samples = traces.history().samples();
    ASSERT_EQ(samples.size(), 5U);
    for (int frame = 0; frame < 5; ++frame) {
        ASSERT_EQ(samples[frame].rois.size(), 3U);  // The deleted ROI's values follow, for Undo.
        EXPECT_EQ(samples[frame].rois[0].lo, fake_value(frame));
        EXPECT_EQ(std::isnan(samples[frame].rois[1].lo), frame < 2);
    }
    save_traces(*stream, folder / "traces.csv", false);
    ASSERT_TRUE(was_told(Notice::Level::info, "Saved the traces of 5 frames"));
    EXPECT_EQ(read_file(folder / "traces.csv"),
              "frame,time_s,soma,b,marker\n0,0,100,,\n1,0.001,108,,puff\n2,0.002,130,130,\n3,0.003,166,166,\n"
              "4,0.004,216,216,\n");
    EXPECT_EQ(json_in("traces.csv.meta.json")["changes"].size(), 3U);

    const std::vector<Roi> before_deleting = std::exchange(settings.rois, {});
    change({});
    send_slowly(1);
    settings.rois = before_deleting;
    change({});
    save_traces(*stream, folder / "undone.csv", false);
    ASSERT_TRUE(was_told(Notice::Level::info, "Saved the traces of 6 frames"));
    EXPECT_EQ(read_file(folder / "undone.csv"), read_file(folder / "traces.csv") + "5,0.005,,,\n");
}

}  // namespace
}  // namespace ringscope::test
