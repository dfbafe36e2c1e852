#include <QCheckBox>
#include <QLabel>

#include "core/loop/firings.h"
#include "tests/loop/pseudo_terminal.h"
#include "tests/window/live_window.h"

namespace ringscope::test {
namespace {

bool has_visible_label(const LiveWindow& live, const QString& beginning) {
    return std::ranges::any_of(live.window.findChildren<QLabel*>(), [&](const QLabel* label) {
        return label->isVisible() && label->text().startsWith(beginning);
    });
}

/// Pixel 0,0 of the movie rises by 40 a frame, so each time that it plays it crosses 100 once.
TEST(LoopPanel, SendsOnlyWhileArmedAndShowsAnUnpluggedDevice) {
    const KnownMovie movie;
    Settings settings = movie.settings();
    settings.rois = {{"<b>cell", RoiShape::rectangle, {{{0, 0}, {1, 1}}}}};
    PseudoTerminal line;
    LiveWindow live(settings);
    const auto firings = [&] { return Firings::among(live.model.status().markers); };
    const auto play_again = [&](std::int64_t firings_then) {
        EXPECT_TRUE(live.rests_on(0));
        live.model.stream().player().set_playing(true);
        EXPECT_TRUE(eventually([&] { return firings().count == firings_then; }));
        live.model.stream().player().set_playing(false);
    };
    ASSERT_TRUE(live.rests_on(0));
    live.choose("Trigger", "<b>cell");
    live.type("Trigger threshold", "100");
    live.type("Send to", QString::fromStdString(line.address));
    play_again(1);
    EXPECT_EQ(line.received(), "");
    EXPECT_FALSE(has_visible_label(live, "Armed"));

    live.click("Arm");
    ASSERT_TRUE(eventually([&] { return has_visible_label(live, "Armed"); }));
    play_again(2);
    EXPECT_TRUE(eventually([&] { return line.received() == "\x01"; }));
    EXPECT_TRUE(eventually([&] { return has_visible_label(live, "Triggers: 2 fired, 1 sent. Delay"); }));

    live.type("Markers from", QString::fromStdString(line.address));
    live.click("Read markers");
    ASSERT_TRUE(eventually([&] { return live.model.loop().links().status().is_reading; }));
    line.write("\x02");
    EXPECT_TRUE(eventually([&] { return live.model.status().markers.back().label == "serial 2"; }));

    line.unplug();
    EXPECT_TRUE(live.says("was unplugged"));
    EXPECT_TRUE(eventually([&] { return !has_visible_label(live, "Armed"); }));
    EXPECT_FALSE(live.control<QCheckBox>("Arm").isChecked());
}

TEST(LoopPanel, StaysDisarmedIfTheAddressOrTheRoiIsWrong) {
    const KnownMovie movie;
    Settings settings = movie.settings();
    settings.trigger.rule = {"gone", true, 100};
    LiveWindow live(settings);
    live.type("Send to", "somewhere");
    live.click("Arm");
    EXPECT_TRUE(live.says("no ROI's trace has that name"));
    live.choose("Trigger", "whole");
    live.click("Arm");
    EXPECT_TRUE(live.says("“Send to” (Record tab) cannot be somewhere"));
    live.type("Send to", QString::fromStdString("serial:" + (movie.folder / "missing").string()));
    live.click("Arm");
    EXPECT_TRUE(live.says("no such device"));
    EXPECT_TRUE(eventually([&] { return !live.control<QCheckBox>("Arm").isChecked(); }));
}

}  // namespace
}  // namespace ringscope::test
