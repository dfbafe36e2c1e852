#include <QAction>

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/replay/as_recorded.h"
#include "tests/support/released.h"
#include "tests/window/live_window.h"
#include "ui/rois/plot.h"

namespace ringscope::test {
namespace {

/// The released recording has a dark, a flat, two ROIs and a marker, and shows the raw frame from frame 15
/// on.
class RecordingReopened : public ::testing::Test {
protected:
    void SetUp() override {
        copy(released_files("0.1.0"), folder / "day");
        ASSERT_TRUE(open());
    }

    bool open() {
        live.drop(path);
        return eventually([&] {
            const auto& recipe = live.model.status().recipe;
            return settings().replay && recipe && recipe->flat &&
                   live.model.status().state > RunState::preparing;
        });
    }
    const Settings& settings() const { return live.model.settings(); }

    TempDir folder;
    std::filesystem::path path = folder / "day/run.tif";
    LiveWindow live{small_demo()};
};

TEST_F(RecordingReopened, ShowsTheLiveTracesAndFollowsItsChangesUntilTheUserMakesOne) {
    EXPECT_EQ(settings().rois.size(), 2U);
    EXPECT_EQ(live.model.status().markers.size(), 1U);
    EXPECT_TRUE(live.action("Play as recorded").isChecked());
    const TraceHistory& history = live.model.experiment().traces().history();
    ASSERT_TRUE(eventually([&] { return history.samples().size() == 40; }));
    // The last row of the live run's traces.csv.
    constexpr double last_live_value = 0.2475697;
    EXPECT_NEAR(history.samples().back().rois.at(0).lo, last_live_value, 1e-5);

    ASSERT_TRUE(live.rests_on(39));
    EXPECT_NEAR(live.model.measurements()->rois.at(0).result.value(), last_live_value, 1e-5);
    EXPECT_TRUE(eventually([&] { return settings().display.side_by_side; }));
    live.model.edit([](Settings& edited) { edited.display.gamma = 2; });
    ASSERT_TRUE(live.rests_on(3));
    EXPECT_TRUE(eventually([&] { return !settings().display.side_by_side; }));
    EXPECT_EQ(settings().display.gamma, 2);

    // What is remembered on quitting gives the same course at the next start.
    Settings remembered = settings_at(settings(), 0);
    remembered.replay.reset();
    const Settings resumed = settings_at(with_replay_resumed(remembered), 39);
    EXPECT_TRUE(resumed.display.side_by_side);
    EXPECT_EQ(resumed.display.gamma, 2);
    EXPECT_EQ(with_replay_resumed({.source = remembered.source}).replay, nullptr);

    live.action("Play as recorded").trigger();
    EXPECT_EQ(settings().replay, nullptr);
    live.action("Play as recorded").trigger();
    EXPECT_TRUE(eventually([&] { return settings().replay && settings().display.gamma == 0.8; }));
}

TEST_F(RecordingReopened, ThePlotHasTheOperationAndTheBaselineOfTheFrameInView) {
    live.model.open(small_demo().source);
    nlohmann::json run = nlohmann::json::parse(read_file(folder / "day/run.json"));
    run["settings"]["options"]["op"] = "none";
    run["changes"] =
        R"([{"frame": 8, "patch": [{"op": "replace", "path": "/settings/options/op", "value": "dff"}]}])"_json;
    write_file(folder / "day/run.json", run.dump());
    ASSERT_TRUE(open());
    const auto& plot = dynamic_cast<ui::Plot&>(*live.window.findChild<QWidget*>("traces plot"));
    const auto draws = [&](std::ptrdiff_t values) {
        const auto& curves = plot.content().curves;
        return !curves.empty() && curves[0].y.size() == 40 &&
               std::ranges::count_if(curves[0].y, [](double y) { return !std::isnan(y); }) == values;
    };
    // The baseline has frames 8 to 37, a second apart. The plot fills them in.
    ASSERT_TRUE(live.rests_on(39));
    EXPECT_TRUE(eventually([&] { return draws(32) && plot.marks().baseline == Range{7.5, 37.5}; }));
    ASSERT_TRUE(live.rests_on(2));
    EXPECT_TRUE(eventually([&] { return draws(8) && !plot.marks().baseline; }));
}

TEST_F(RecordingReopened, RoisSavedBesideItComeBack) {
    live.model.edit([](Settings& edited) {
        edited.rois.push_back({"new", RoiShape::oval, {{{0, 0}, {4, 4}}}});
    });
    live.action("Save settings beside the file").trigger();
    ASSERT_TRUE(live.says("run.tif.ringscope.json"));
    live.model.open(small_demo().source);
    EXPECT_EQ(settings().replay, nullptr);
    EXPECT_TRUE(settings().rois.empty());
    ASSERT_TRUE(open());
    ASSERT_EQ(settings().rois.size(), 3U);
    EXPECT_EQ(settings().rois.back().name, "new");
}

}  // namespace
}  // namespace ringscope::test
