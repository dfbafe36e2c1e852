#include <QAction>
#include <QDockWidget>

#include "core/replay/in_step.h"
#include "core/settings/option_table.h"
#include "tests/window/live_window.h"

namespace ringscope::test {
namespace {

std::int64_t frame_on_view(const ui::LiveModel* model) {
    return model != nullptr && model->measurements() ? model->measurements()->stamp.number : -1;
}

void add_slow_camera(LiveWindow& live) {
    live.model.add_second_camera().set_settings(
        with_options(small_demo(), {{"size", "40x32"}, {"fps", "12"}, {"op", "diff"}}));
    ASSERT_TRUE(eventually(
        [&] { return frame_on_view(live.model.second_camera()) > 0 && frame_on_view(&live.model) > 0; }));
}

TEST(SecondCamera, IsRecordedWithTheFirstAndPlaysInStep) {
    const TempDir folder;
    LiveWindow live(small_demo());
    add_slow_camera(live);
    EXPECT_EQ(live.model.settings().process.operation, Operation::none);
    live.model.experiment().start_recording({.path = folder / "run.tif", .stop_after_frames = 40});
    ASSERT_TRUE(eventually([&] {
        const RecordingStatus second = live.model.second_camera()->status().recording;
        return second.recorded > 0 && second.state == RecordingStatus::State::off;
    }));
    live.action("Close the second camera").trigger();
    EXPECT_EQ(live.window.findChild<QDockWidget*>("second side"), nullptr);

    live.drop(folder / "run.tif");
    ASSERT_TRUE(eventually([&] { return frame_on_view(live.model.second_camera()) >= 0; }));
    const InStep step = InStep::of(folder / "run.tif", folder / "run-camera2.tif").value();
    ASSERT_LT(step.second_frame(8), step.second_frame(35));
    for (const int frame : {35, 8, 20}) {
        ASSERT_TRUE(live.rests_on(frame));
        EXPECT_TRUE(eventually(
            [&] { return frame_on_view(live.model.second_camera()) == step.second_frame(frame); }));
    }
    live.model.open({});
    EXPECT_TRUE(eventually([&] { return live.model.second_camera() == nullptr; }));
}

TEST(SecondCamera, ClosingItEndsOnlyItsOwnRecording) {
    const TempDir folder;
    LiveWindow live(small_demo());
    add_slow_camera(live);
    live.model.experiment().start_recording({.path = folder / "run.tif"});
    ASSERT_TRUE(eventually([&] { return live.model.second_camera()->status().recording.recorded > 1; }));
    live.action("Close the second camera").trigger();
    EXPECT_TRUE(live.says("run-camera2.tif"));
    const std::int64_t so_far = live.model.status().recording.recorded;
    EXPECT_TRUE(eventually([&] { return live.model.status().recording.recorded > so_far + 5; }));
}

}  // namespace
}  // namespace ringscope::test
