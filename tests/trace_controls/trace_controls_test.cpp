#include <QAction>
#include <QCheckBox>
#include <QSpinBox>

#include "tests/support/table.h"
#include "tests/window/live_window.h"
#include "ui/rois/roi_editor.h"

namespace ringscope::test {
namespace {

TEST(TraceControls, SetEveryOptionAndTheBackgroundFollowsItsRoi) {
    const KnownMovie movie;
    Settings settings = movie.settings();
    settings.rois = {{"cell", RoiShape::oval, {{{30, 10}, {50, 30}}}},
                     {"glass", RoiShape::rectangle, {{{0, 0}, {3, 3}}}}};
    LiveWindow live(settings);
    ASSERT_TRUE(live.rests_on(2));
    live.choose("Operation", "ΔF/F");
    live.choose("Background ROI", "glass");
    live.type("Neuropil", "0.5");
    live.choose("Baseline", "Centred");
    live.type("Percentile", "25");
    live.control<QSpinBox>("Over").setValue(4);
    live.type("Event threshold", "0.2");
    live.control<QCheckBox>("Skip repeated frames").click();
    const Settings& chosen = live.model.settings();
    EXPECT_EQ(chosen.traces, (TraceSettings{0.5, TraceBaseline{TraceBaseline::Kind::centred, 25, 4}, 0.2}));
    EXPECT_TRUE(chosen.process.skip_repeats);
    live.type("Neuropil", "7");
    EXPECT_TRUE(live.says("“Neuropil” (Process tab) cannot be 7"));

    const auto subtracts = [&](std::size_t rows) {
        return eventually([&] {
            const auto& recipe = live.model.status().recipe;
            return recipe && recipe->background.value_or(RoiMask()).size() == rows;
        });
    };
    ui::RoiEditor& editor = *live.window.findChild<ui::RoiEditor*>();
    EXPECT_TRUE(subtracts(3));
    editor.rename(1, "coverslip");
    editor.reshape_selected({{{0, 0}, {3, 5}}});
    EXPECT_EQ(chosen.process.background, "coverslip");
    EXPECT_TRUE(subtracts(5));
    EXPECT_FALSE(live.messages().join(' ').contains("is gone"));
    editor.remove_selected();
    EXPECT_TRUE(live.says("The background ROI is gone"));
    EXPECT_TRUE(subtracts(0));
}

TEST(TraceControls, TheBeatingPresetFindsTheDemosRateWithNoRoi) {
    const TempDir folder;
    Settings settings = small_demo();
    settings.source.fps = 0;
    settings.source.frames = 120;
    settings.source.frame_interval_s = 0.05;
    LiveWindow live(settings);
    live.click("Beating");
    ASSERT_TRUE(eventually([&] {
        const StreamStatus& status = live.model.status();
        return status.source && status.source->name.ends_with("heart cells") && status.frames_processed > 0;
    }));
    EXPECT_TRUE(live.action("Export traces…").isEnabled());
    live.answer([&] { live.action("Export summary…").trigger(); }, folder / "summary.csv");
    ASSERT_TRUE(live.says("Saved the summary of 120 frames"));
    EXPECT_EQ(csv_column(folder / "summary.csv", "events"), std::vector<std::string>{"3"});
    EXPECT_NEAR(csv_numbers(folder / "summary.csv", "rate_per_min").at(0), 30, 0.5);
}

}  // namespace
}  // namespace ringscope::test
