// Frames are lost at random by the source, by processing and by the recorder, while a GigE counter wraps.

#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <random>
#include <set>

#include "core/replay/as_recorded.h"
#include "core/sources/open_source.h"
#include "core/sources/read_image.h"
#include "tests/channel_sets/light_rig.h"
#include "tests/support/table.h"

namespace ringscope::test {
namespace {

constexpr int lossy_run_exposures = 240;

/// What a test needs to know of one run, worked out apart from the code under test.
struct LossyRun {
    int channels = 2;
    std::set<int> sent;
    std::map<std::string, int> marked;  ///< The first exposure of the newest complete set, by label.

    bool has_all_of(const std::set<int>& exposures, int first) const {
        return std::distance(exposures.lower_bound(first), exposures.lower_bound(first + channels)) ==
               channels;
    }
    /// The first exposure of each set that is complete among `exposures`.
    std::vector<int> complete_in(const std::set<int>& exposures) const {
        std::vector<int> firsts;
        for (int first = 0; first < lossy_run_exposures; first += channels) {
            if (has_all_of(exposures, first)) firsts.push_back(first);
        }
        return firsts;
    }
};

int first_exposure_of(const SeenSet& set) {
    return std::ranges::min(set.exposures);
}

/// Bursts overrun processing and the recorder. Between them come markers, swaps and the press of Record.
LossyRun run_with_losses(LightRig& rig, int channels, bool from_outset, bool swaps, std::mt19937& random) {
    const auto chance = [&](unsigned percent) { return random() % 100 < percent; };
    LossyRun run{channels};
    const std::uint64_t first_counter = 65'535 - random() % (lossy_run_exposures - 20);
    bool is_recording = from_outset;
    if (from_outset) rig.record();
    rig.start();
    const auto exposure = [&](int number) {
        run.sent.insert(number);
        return Exposure{number, (first_counter - 1 + number) % 65'535 + 1};
    };
    const int last_set = lossy_run_exposures - channels;
    for (int next = 0; next < last_set;) {
        std::vector<Exposure> burst;
        const int length = 1 + static_cast<int>(random() % (chance(15) ? 30 : 4));
        for (const int end = std::min(next + length, last_set); next < end; ++next) {
            if (next == 0 || !chance(10)) burst.push_back(exposure(next));
        }
        rig.device.hold_results = chance(30);
        rig.send(burst);
        if (chance(75)) rig.settle();
        if (!is_recording && next > 40) rig.record();
        is_recording = is_recording || next > 40;
        if (swaps && chance(8)) rig.swap_channels();
        if (next > 100 && chance(15)) {
            run.marked[std::to_string(next)] = run.complete_in(run.sent).back();
            rig.stream->add_marker(std::to_string(next));
        }
    }
    // However slow the computer is, one set is processed and recorded.
    rig.settle();
    for (int next = last_set; next < lossy_run_exposures; ++next) rig.send_slowly({exposure(next)});
    return run;
}

void check_live_sets(const LossyRun& run, const std::vector<SeenSet>& live, bool swaps, const Drops& drops) {
    const std::vector<int> complete = run.complete_in(run.sent);
    EXPECT_EQ(std::ssize(live) + drops.processing, std::ssize(complete));
    EXPECT_EQ(drops.incomplete_sets, lossy_run_exposures / run.channels - std::ssize(complete));
    EXPECT_EQ(drops.source, lossy_run_exposures - std::ssize(run.sent));
    for (SeenSet set : live) {
        std::vector<int> expected(run.channels);
        std::iota(expected.begin(), expected.end(), complete.at(set.number));
        if (swaps)
            std::rotate(set.exposures.begin(), std::ranges::min_element(set.exposures), set.exposures.end());
        ASSERT_EQ(set.exposures, expected);
        EXPECT_NEAR(set.time.value().count(), 0.1 * expected.front(), 1e-9);
    }
}

/// Each page is one frame of the camera, and its row says which light it had.
std::set<int> check_pages(const LossyRun& run, const LightRig& rig) {
    const std::vector<double> cycles = csv_numbers(rig.folder / "run.frames.csv", "cycle");
    const std::vector<double> phases = csv_numbers(rig.folder / "run.frames.csv", "phase");
    const auto pages = open_source({.location = rig.recording()});
    EXPECT_EQ(pages->info().frames, std::ssize(cycles));
    std::set<int> recorded;
    while (const auto page = read_image(*pages)) {
        const int exposure = exposure_in(page->image.view(), {0, 0, 5, 3});
        EXPECT_EQ(exposure, cycles.at(page->stamp.number) * run.channels + phases.at(page->stamp.number));
        recorded.insert(exposure);
    }
    const auto since_start = std::distance(run.sent.find(*recorded.begin()), run.sent.end());
    EXPECT_EQ(std::ssize(recorded) + rig.stream->status().recording.lost, since_start);
    return recorded;
}

void check_replay(const LossyRun& run, const LightRig& rig, std::vector<SeenSet> live,
                  const std::set<int>& recorded) {
    const std::vector<int> complete = run.complete_in(recorded);
    const auto position_of = [&](int first) {
        return std::ranges::lower_bound(complete, first) - complete.begin();
    };
    std::erase_if(live,
                  [&](const SeenSet& set) { return !run.has_all_of(recorded, first_exposure_of(set)); });
    const Replayed replayed = rig.replay();
    ASSERT_EQ(exposures_of(replayed.sets), exposures_of(live)) << replayed.notices;
    for (const SeenSet& set : replayed.sets) EXPECT_EQ(set.number, position_of(first_exposure_of(set)));
    for (const Marker& marker : replayed.status.markers)
        EXPECT_EQ(marker.frame, position_of(run.marked.at(marker.label)));
    const auto is_recorded = [&](const auto& mark) { return mark.second >= *recorded.begin(); };
    EXPECT_GE(std::ssize(replayed.status.markers), std::ranges::count_if(run.marked, is_recorded));
}

void check_seeking(const LossyRun& run, const LightRig& rig, const std::set<int>& recorded,
                   std::mt19937& random) {
    const std::vector<int> complete = run.complete_in(recorded);
    const auto sets =
        open_source({.location = rig.recording(),
                     .channels = ChannelLayout{ChannelLayout::Kind::interleaved, run.channels}});
    ASSERT_EQ(sets->info().frames, std::ssize(complete));
    for (int i = 0; i < 10; ++i) {
        const auto wanted = static_cast<std::int64_t>(random() % complete.size());
        sets->seek(wanted);
        const StampedImage set = read_image(*sets).value();
        EXPECT_EQ(set.stamp.number, wanted);
        for (int channel = 0; channel < run.channels; ++channel)
            EXPECT_EQ(exposure_in(set.image.view(), sets->info().channel_areas[channel]),
                      complete[wanted] + channel);
    }
}

TEST(RandomLosses, NoFrameGoesToTheWrongChannelLiveOrInReplay) {
    Drops all;
    for (unsigned seed = 0; seed < 12; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const int channels = 2 + static_cast<int>(seed % 3);
        const bool swaps = seed >= 6;
        LightRig rig({.channels = channels,
                      .slots_held = random() % 2 == 0 ? 0 : 3,
                      .recorder_bytes = 6 * page_bytes});
        const LossyRun run = run_with_losses(rig, channels, seed % 2 == 0, swaps, random);
        const std::vector<SeenSet> live = rig.finish();
        const Drops drops = rig.stream->status().timing.drops;
        check_live_sets(run, live, swaps, drops);
        const std::set<int> recorded = check_pages(run, rig);
        check_replay(run, rig, live, recorded);
        check_seeking(run, rig, recorded, random);
        all = {all.source + drops.source, all.processing + drops.processing, 0,
               all.recorder + drops.recorder};
    }
    EXPECT_GT(all.source, 0);
    EXPECT_GT(all.processing, 0);
    EXPECT_GT(all.recorder, 0);
}

}  // namespace
}  // namespace ringscope::test
