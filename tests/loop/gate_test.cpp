#include <gtest/gtest.h>

#include <cmath>

#include "core/loop/firings.h"
#include "core/loop/trigger_gate.h"
#include "core/settings/option_table.h"
#include "core/settings/settings_json.h"
#include "tests/support/errors.h"

namespace ringscope::test {
namespace {

using FiredFrames = std::vector<int>;

/// The values are a tenth of a second apart.
FiredFrames gate_fires_at(const OptionValues& options, const std::vector<double>& values, int break_at = -1) {
    const TriggerSettings trigger = with_options({}, options).trigger;
    TriggerGate gate;
    FiredFrames frames;
    for (int frame = 0; frame < std::ssize(values); ++frame) {
        if (frame == break_at) gate.note_break();
        if (gate.fires(trigger, values[frame], {frame, Seconds(frame * 0.1)})) frames.push_back(frame);
    }
    return frames;
}

TEST(Gate, FiresOncePerCrossingAndAgainOnlyBeyondATenthOfTheThreshold) {
    EXPECT_EQ(gate_fires_at({{"trigger", "a>10"}}, {0, 10, 11, 12, 9.5, 11, 9, 11}), (FiredFrames{2, 7}));
    EXPECT_EQ(gate_fires_at({{"trigger", "a<-10"}}, {0, -10, -11, -9.5, -11, -9, -11}), (FiredFrames{2, 6}));
    EXPECT_EQ(gate_fires_at({{"trigger", "a>-10"}}, {-20, -9, -10.5, -9, -11, -9}), (FiredFrames{1, 5}));
}

TEST(Gate, TakesATypedHysteresis) {
    const std::vector<double> values{11, 10, 11, 6, 11, 5, 11};
    EXPECT_EQ(gate_fires_at({{"trigger", "a>10"}, {"hysteresis", "0"}}, values), (FiredFrames{0, 2, 4, 6}));
    EXPECT_EQ(gate_fires_at({{"trigger", "a>10"}, {"hysteresis", "5"}}, values), (FiredFrames{0, 6}));
}

TEST(Gate, DropsCrossingsWithinTheRefractoryTime) {
    const OptionValues options{{"trigger", "a>1"}, {"refractory", "0.3"}};
    EXPECT_EQ(gate_fires_at(options, {0, 0, 0, 0, 2, 0, 0, 2, 0, 2, 2, 2, 0, 2}), (FiredFrames{4, 7, 13}));
}

TEST(Gate, TakesNeitherNanNorAStepAfterABreakForACrossing) {
    EXPECT_EQ(gate_fires_at({{"trigger", "a>1"}}, {2, NAN, 2, 0, NAN, 2}), (FiredFrames{0, 5}));
    EXPECT_EQ(gate_fires_at({{"trigger", "a>1"}}, {0, 2, 2, 0, 2}, 1), (FiredFrames{4}));
}

TEST(Gate, KeepsTheRefractoryTimeWhenTheSourcesClockStartsAgain) {
    const TriggerSettings trigger = with_options({}, {{"trigger", "a>1"}, {"refractory", "5"}}).trigger;
    TriggerGate gate;
    const auto crosses = [&](double time_s, int arrival_s) {
        const FrameStamp stamp{.time = Seconds(time_s),
                               .arrival = Clock::time_point(std::chrono::seconds(arrival_s))};
        return !gate.fires(trigger, 0, stamp) && gate.fires(trigger, 2, stamp);
    };
    EXPECT_TRUE(crosses(1, 100));
    gate.note_time_jump();
    EXPECT_FALSE(crosses(50, 104));
    EXPECT_TRUE(crosses(0, 105));
}

TEST(TriggerOptions, AreSavedAndReadBackOnlyIfSet) {
    const Settings settings =
        with_options({}, {{"trigger", " a>b 1 < -2.5e-1"}, {"hysteresis", "0"}, {"refractory", "1.5"}});
    EXPECT_EQ(settings.trigger, (TriggerSettings{{{"a>b 1", false, -0.25}}, 0, 1.5}));
    EXPECT_EQ(settings_from_json(settings_to_json(settings)), settings);
    EXPECT_EQ(settings_to_json({}).find("trigger"), std::string::npos);
    EXPECT_FALSE(with_source(settings, {.location = "other.tif"}).trigger.rule);
}

TEST(TriggerOptions, RefuseNonsense) {
    for (const char* text : {"soma", ">1", "soma>", "soma>=1", "soma>high", "soma>nan"})
        EXPECT_TRUE(fails_with([&] { with_options({}, {{"trigger", text}}); }, "'ROI>V'")) << text;
    for (const char* name : {"hysteresis", "refractory"})
        EXPECT_TRUE(fails_with([&] { with_options({}, {{name, "-1"}}); }, name));
    const OptionValues centred{{"op", "dff"}, {"baseline", "centred:10:30"}, {"trigger", "a>1"}};
    EXPECT_TRUE(fails_with([&] { with_options({}, centred); }, "later frames"));
    for (const char* name : {"send", "markers-from"})
        EXPECT_TRUE(fails_with([&] { option_named(name); }, "no option")) << "or a preset could arm it";
}

TEST(Firings, CountOnlyThoseThatWereSentTowardTheDelay) {
    const auto firing = [](bool sent, double delay_ms) {
        return Marker{.firing = {{sent, Milliseconds(delay_ms), Milliseconds(delay_ms / 2)}}};
    };
    const std::vector markers{firing(true, 9), Marker{.label = "trigger"},
                              firing(true, 1), firing(false, 100),
                              firing(true, 2), firing(true, 4)};
    EXPECT_EQ(Firings::among(markers).in_words(),
              "Triggers: 5 fired, 4 sent. Delay from the frame's arrival to the write: median 3.000 ms, "
              "longest 9.000 ms; processing latency of those frames: median 1.500 ms.");
}

}  // namespace
}  // namespace ringscope::test
