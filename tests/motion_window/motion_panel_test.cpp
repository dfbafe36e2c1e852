#include <QAction>
#include <QSpinBox>

#include "core/settings/option_table.h"
#include "tests/window/live_window.h"

namespace ringscope::test {
namespace {

TEST(MotionPanel, CorrectsTheMovingDemoAndSaysWhenItMovesTooFar) {
    LiveWindow live(with_options({}, {{"source", "demo:moving-cells"}, {"size", "160x120"}, {"op", "none"}}));
    ASSERT_TRUE(live.shows_new_frames());
    EXPECT_FALSE(live.model.measurements()->shift);
    EXPECT_FALSE(live.action("Motion shifts…").isEnabled());

    live.click("Correct motion");
    ASSERT_TRUE(eventually([&] {
        const Measurements& frame = *live.model.measurements();
        return frame.shift && frame.shift->dx != 0 && !frame.template_pending;
    }));
    EXPECT_TRUE(eventually([&] { return live.action("Motion shifts…").isEnabled(); }));
    EXPECT_FALSE(live.remarks().contains("search limit"));

    live.control<QSpinBox>("Template frames").setValue(4000);
    EXPECT_TRUE(
        eventually([&] { return live.remarks().contains("Making the motion template (4000 frames)"); }));
    live.control<QSpinBox>("Max shift").setValue(1);
    EXPECT_TRUE(eventually([&] { return live.remarks().contains("At the search limit"); }));
    EXPECT_TRUE(eventually([&] { return live.remarks().contains("Raise “Max shift” (Process tab)"); }));
}

}  // namespace
}  // namespace ringscope::test
