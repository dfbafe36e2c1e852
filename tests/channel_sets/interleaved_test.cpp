// Frames lit in turn: doubts about the phase, and the ways in which they are recorded and reopened.

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "core/replay/in_step.h"
#include "tests/channel_sets/light_rig.h"
#include "tests/support/table.h"

namespace ringscope::test {
namespace {

using Cause = PhaseDoubt::Cause;
using ExposureSets = std::vector<std::vector<int>>;

nlohmann::json json_in(const std::filesystem::path& path) {
    return nlohmann::json::parse(read_file(path));
}

std::vector<PhaseDoubt> doubts_of(const std::vector<SeenSet>& sets) {
    std::vector<PhaseDoubt> doubts;
    doubts.reserve(sets.size());
    for (const SeenSet& set : sets) doubts.push_back(set.doubt);
    return doubts;
}

void start_stats(LightRig& rig) {
    ExportRequest exports;
    exports.paths["stats"] = rig.folder / "live.csv";
    rig.stream->start_exports(exports);
}

TEST(Interleaved, CountedLossesLeaveNoDoubtAndTheirSetsAreCounted) {
    LightRig rig({});
    start_stats(rig);
    rig.record();
    rig.start();
    // Exposures 3, 6 and 7 are lost.
    rig.send_slowly({{0, 0}, {1, 1}, {2, 2}, {4, 4}, {5, 5}, {8, 8}, {9, 9}});
    const std::vector<SeenSet> live = rig.finish();
    EXPECT_EQ(exposures_of(live), (ExposureSets{{0, 1}, {4, 5}, {8, 9}}));
    EXPECT_EQ(doubts_of(live), std::vector<PhaseDoubt>(3));
    EXPECT_EQ(csv_numbers(rig.folder / "run.frames.csv", "sequence"),
              (std::vector<double>{0, 1, 2, 3, 4, 5, 6}));
    EXPECT_EQ(csv_numbers(rig.folder / "run.frames.csv", "set"), (std::vector<double>{0, 0, 1, 1, 1, 2, 2}));
    const nlohmann::json run = json_in(rig.folder / "run.json");
    EXPECT_EQ(run["channel_layout"], "interleaved:2");
    EXPECT_EQ(run["source"]["height"], 3);
    EXPECT_EQ(run["frames"]["incomplete_sets"], 2);
    EXPECT_EQ(run["replay_exact"], true);
    EXPECT_FALSE(run.contains("phase_unknown"));
    EXPECT_EQ(json_in(rig.folder / "live.csv.meta.json")["incomplete_sets"], 2);

    const Replayed replayed = rig.replay();
    EXPECT_EQ(exposures_of(replayed.sets), exposures_of(live));
    EXPECT_EQ(replayed.sets.back().time, live.back().time);
    EXPECT_EQ(replayed.status.source->fps, 5);
    EXPECT_EQ(replayed.status.timing.drops.incomplete_sets, 2);
    EXPECT_EQ(rig.replay({}, false).status.source->fps, 10);
}

TEST(Interleaved, AnOutageIsDoubtedAndTheReplayFollowsTheSwap) {
    LightRig rig({});
    start_stats(rig);
    rig.record();
    rig.start();
    // Exposure 3 is never seen, and the counter starts again, so 4 passes for the second light.
    rig.send_slowly({{0, 0}, {1, 1}, {2, 2}, {4, 0, true}, {5, 1}, {6, 2}});
    rig.swap_channels();
    rig.send_slowly({{7, 3}, {8, 4}});
    const std::vector<SeenSet> live = rig.finish();
    EXPECT_EQ(exposures_of(live), (ExposureSets{{0, 1}, {5, 6}, {8, 7}}));
    const PhaseDoubt doubt{Cause::restart, 1};
    EXPECT_EQ(doubts_of(live), (std::vector<PhaseDoubt>{{}, doubt, doubt}));
    for (const char* file : {"run.json", "live.csv.meta.json"}) {
        const nlohmann::json change = json_in(rig.folder / file)["changes"][0];
        EXPECT_EQ(change["frame"], 1) << file;
        EXPECT_EQ(change["patch"][0]["path"], "/phase_unknown");
        EXPECT_EQ(change["patch"][0]["value"]["cause"], "restart");
    }
    const Replayed replayed = rig.replay();
    EXPECT_EQ(exposures_of(replayed.sets), exposures_of(live));
    EXPECT_EQ(doubts_of(replayed.sets), doubts_of(live));
    EXPECT_NE(replayed.notices.find("may be swapped from frame 1 on"), std::string::npos);
}

TEST(Interleaved, WithoutACounterLossesAreEstimatedAndTheMetadataSaysSo) {
    LightRig rig({});
    rig.record();
    rig.start();
    rig.send_slowly({{0}, {1}, {3}, {4}, {5}});
    const std::vector<SeenSet> live = rig.finish();
    EXPECT_EQ(exposures_of(live), (ExposureSets{{0, 1}, {4, 5}}));
    EXPECT_EQ(doubts_of(live), std::vector<PhaseDoubt>(2, {Cause::no_counter}));
    EXPECT_EQ(json_in(rig.folder / "run.json")["phase_unknown"]["cause"], "no_counter");
    EXPECT_EQ(doubts_of(rig.replay().sets), doubts_of(live));
}

TEST(Interleaved, ADriversCounterIsCheckedAgainstItsStamps) {
    LightRig rig({.clock = SourceClock::driver});
    rig.start();
    rig.send_slowly({{0, 0}, {1, 1}, {3, 2}, {4, 3}, {5, 4}});
    const std::vector<SeenSet> live = rig.finish();
    EXPECT_EQ(exposures_of(live), (ExposureSets{{0, 1}, {4, 5}}));
    EXPECT_EQ(doubts_of(live), (std::vector<PhaseDoubt>{{}, {Cause::estimated_loss, 1}}));
}

TEST(Interleaved, ACounterThatWasRunningBeforeTheFirstFrameIsDoubted) {
    LightRig rig({});
    rig.start();
    rig.send_slowly({{0, 7}, {1, 8}});
    EXPECT_EQ(doubts_of(rig.finish()), std::vector<PhaseDoubt>{{Cause::late_start}});
}

TEST(Interleaved, ARecordingBeginsAndEndsWithAWholeSet) {
    LightRig rig({.channels = 3});
    rig.start();
    rig.send_slowly(counted_exposures(0, 3));
    rig.record({.stop_after_frames = 4});
    rig.send_slowly(counted_exposures(4, 14));
    rig.finish();
    EXPECT_EQ(csv_numbers(rig.folder / "run.frames.csv", "sequence"),
              (std::vector<double>{6, 7, 8, 9, 10, 11}));
    EXPECT_EQ(json_in(rig.folder / "run.json")["first_frame"], 2);
    EXPECT_EQ(exposures_of(rig.replay().sets), (ExposureSets{{6, 7, 8}, {9, 10, 11}}));
}

TEST(Interleaved, ThePreTriggerBringsItsMembersMarkersAndSwaps) {
    LightRig rig({});
    rig.start();
    rig.send_slowly(counted_exposures(0, 2));
    rig.stream->set_pre_trigger(Seconds(1000));
    rig.send_slowly({{3, 3}, {4, 4}, {5, 5}, {6, 6}, {8, 8}, {9, 9}});
    rig.stream->add_marker("puff");
    rig.swap_channels();
    rig.send_slowly(counted_exposures(10, 12));
    rig.record();
    rig.send_slowly(counted_exposures(13, 13));
    rig.finish();
    EXPECT_EQ(json_in(rig.folder / "run.json")["frames"]["before_trigger"], 8);
    const Replayed replayed = rig.replay();
    EXPECT_EQ(exposures_of(replayed.sets), (ExposureSets{{4, 5}, {8, 9}, {11, 10}, {13, 12}}));
    EXPECT_EQ(replayed.status.markers.at(0).frame, 1);
}

TEST(Interleaved, ATimeLapseTakesWholeSets) {
    LightRig rig({});
    rig.record({.every = Seconds(0.5)});
    rig.start();
    rig.send_slowly(counted_exposures(0, 9));
    rig.send_slowly(counted_exposures(11, 17));
    rig.finish();
    const Replayed replayed = rig.replay();
    EXPECT_EQ(exposures_of(replayed.sets), (ExposureSets{{0, 1}, {6, 7}, {12, 13}, {16, 17}}));
    EXPECT_EQ(rig.stream->status().recording.recorded, 8);
    EXPECT_EQ(replayed.status.timing.drops.incomplete_sets, 0);
}

TEST(Interleaved, ARecordingOfPlainFramesGetsItsChannelsAfterwards) {
    LightRig rig({.channels = 1});
    rig.record();
    rig.start();
    rig.send_slowly({{0, 0}, {1, 1}, {3, 3}, {4, 4}, {5, 5}, {6, 6}});
    rig.stream->add_marker("on exposure 6");
    rig.send_slowly({{7, 7}});
    rig.finish();
    EXPECT_TRUE(csv_column(rig.folder / "run.frames.csv", "set").empty());
    const Replayed replayed = rig.replay({{"channels", "interleaved:2"}});
    EXPECT_EQ(exposures_of(replayed.sets), (ExposureSets{{0, 1}, {4, 5}, {6, 7}}));
    EXPECT_EQ(doubts_of(replayed.sets), std::vector<PhaseDoubt>(3));
    EXPECT_EQ(replayed.status.markers.at(0).frame, 2);
}

TEST(Interleaved, APlainRecordingBegunMidRunCountsFromTheRunsStartAndHasDoubts) {
    LightRig rig({.channels = 1});
    rig.start();
    rig.send_slowly(counted_exposures(0, 2));
    rig.record();
    rig.send_slowly(counted_exposures(3, 5));
    rig.finish();
    const Replayed replayed = rig.replay({{"channels", "interleaved:2"}}, false);
    EXPECT_EQ(exposures_of(replayed.sets), (ExposureSets{{4, 5}}));
    EXPECT_EQ(replayed.sets.at(0).doubt.cause, Cause::uncounted);
}

TEST(Interleaved, OneChannelOfARecordingCanBeChosenOrAllInAnotherOrder) {
    LightRig rig({});
    rig.record();
    rig.start();
    rig.send_slowly({{0, 0}, {1, 1}, {3, 3}, {4, 4}, {5, 5}});
    rig.stream->add_marker("last");
    rig.finish();
    const Replayed one = rig.replay({{"channel", "1"}});
    EXPECT_EQ(exposures_of(one.sets), (ExposureSets{{1}, {5}}));
    EXPECT_EQ(one.status.markers.at(0).frame, 1);
    EXPECT_EQ(exposures_of(rig.replay({{"channels", "1,0"}}).sets), (ExposureSets{{1, 0}, {5, 4}}));
    EXPECT_EQ(rig.replay({{"channel", "2"}}).status.failure,
              "There is no channel 2: this source has channels 0 to 1.");
    EXPECT_EQ(exposures_of(rig.replay({}, false).sets), (ExposureSets{{0}, {1}, {3}, {4}, {5}}));

    // A second camera keeps step with the sets, and not with the pages.
    EXPECT_EQ(InStep::of(rig.recording(), rig.recording()).value().second_frame(4), 1);
}

TEST(Interleaved, PagesWithoutRowsAreNeverGuessedInSilence) {
    LightRig rig({});
    rig.record();
    rig.start();
    rig.send_slowly({{0, 0}, {1, 1}, {3, 3}, {4, 4}, {5, 5}});
    rig.finish();
    // As after a kill, which may cut a row short.
    const std::string table = read_file(rig.folder / "run.frames.csv");
    write_file(rig.folder / "run.frames.csv", table.substr(0, table.find("\n2,") + 9));
    const Replayed cut = rig.replay();
    EXPECT_EQ(exposures_of(cut.sets), (ExposureSets{{0, 1}}));
    EXPECT_NE(cut.notices.find("whose channel is not known, and which are dropped: 3."), std::string::npos);

    std::filesystem::remove(rig.folder / "run.frames.csv");
    EXPECT_EQ(doubts_of(rig.replay().sets), std::vector<PhaseDoubt>(2, {Cause::uncounted}));
}

}  // namespace
}  // namespace ringscope::test
