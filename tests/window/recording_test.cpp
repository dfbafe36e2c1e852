#include <QAction>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QPushButton>
#include <QTest>

#include "core/files/stack_files.h"
#include "core/sources/open_source.h"
#include "tests/window/live_window.h"
#include "ui/recording/recording_words.h"

namespace ringscope::test {
namespace {

class RecordingInTheWindow : public ::testing::Test {
protected:
    using State = RecordingStatus::State;

    void SetUp() override {
        ASSERT_TRUE(live.shows_new_frames());
        ASSERT_TRUE(
            eventually([&] { return live.model.status().source && live.action("Record").isEnabled(); }));
    }
    void record_first_into(const std::filesystem::path& path) {
        live.answer([&] { live.press(Qt::Key_R, Qt::ControlModifier); }, path);
    }
    void type_number(const QString& name, const QString& text) {
        auto& field = live.control<QDoubleSpinBox>(name);
        field.selectAll();
        QTest::keyClicks(&field, text);
        QTest::keyClick(&field, Qt::Key_Return);
    }
    const RecordingStatus& status() const { return live.model.status().recording; }
    bool has_finished() const {
        return eventually([&] {
            return !status().path.empty() &&
                   (status().state == State::off || status().state == State::buffering);
        });
    }
    /// Whether the top right corner of the image has the badge's red.
    bool shows_badge() {
        const QImage screen = live.on_screen();
        return screen.pixelColor(screen.width() - 14, 22) == QColor(200, 30, 30);
    }

    TempDir folder;
    LiveWindow live{small_demo()};
};

TEST_F(RecordingInTheWindow, AsksForAFolderOnceAndReplacesNothing) {
    live.type("Name", "mouse 3/../a");
    record_first_into(folder.path());
    ASSERT_TRUE(eventually([&] { return status().recorded > 2; }));
    EXPECT_TRUE(eventually([&] { return shows_badge(); }));
    live.press(Qt::Key_M);
    live.type("Marker label", "ATP");
    live.press(Qt::Key_M);
    const auto first = status().path;
    EXPECT_EQ(first.parent_path(), folder.path());
    EXPECT_TRUE(first.filename().string().starts_with("mouse 3..a_20"));

    for (int press = 0; press < 2; ++press) live.press(Qt::Key_R, Qt::ControlModifier);
    ASSERT_TRUE(eventually([&] { return status().path != first && status().recorded > 0; }));
    live.click("Stop recording");
    ASSERT_TRUE(has_finished());
    EXPECT_EQ(status().failure, "");
    EXPECT_EQ(open_source({.location = status().path})->info().frames, status().recorded);
    EXPECT_TRUE(eventually([&] { return !shows_badge(); }));
    for (const char* label : {R"("label": "1")", R"("label": "ATP")"})
        EXPECT_NE(read_file(run_json_path(first)).find(label), std::string::npos) << label;
}

TEST_F(RecordingInTheWindow, PreTriggerLimitAndTimeLapseReachTheRecorder) {
    type_number("Keep the last", "60");
    live.choose("Unit of the limit", "frames");
    type_number("Stop after", "3");
    type_number("Time-lapse", "0.1");
    ASSERT_TRUE(eventually([&] { return status().buffered > Seconds(0.5); }));
    record_first_into(folder.path());
    ASSERT_TRUE(has_finished());
    EXPECT_GT(status().skipped, 0);
    const std::string before = "\"before_trigger\": " + std::to_string(status().recorded - 3) + ',';
    EXPECT_GT(status().recorded, 3);
    EXPECT_NE(read_file(run_json_path(status().path)).find(before), std::string::npos);
    EXPECT_EQ(live.control<QPushButton>("record").text(), "Record");
}

TEST_F(RecordingInTheWindow, AFailureStaysOnTheImageUntilItIsDismissed) {
    create_directory(folder / "usb");
    live.answer([&] { live.action("Choose folder…").trigger(); }, folder / "usb");
    remove(folder / "usb");
    live.press(Qt::Key_R, Qt::ControlModifier);
    EXPECT_TRUE(live.says("its folder does not exist"));
    EXPECT_TRUE(
        eventually([&] { return live.control<QLabel>("recording_error").isVisible() && shows_badge(); }));
    EXPECT_EQ(live.control<QPushButton>("record").text(), "Record");
    live.click("recording_dismiss");
    EXPECT_TRUE(eventually([&] { return !shows_badge(); }));
}

TEST(RecordingWords, TellTimesAndTrouble) {
    EXPECT_EQ(ui::clock_text(Seconds(67.9)), "1:07");
    EXPECT_EQ(ui::clock_text(Seconds(3723)), "1:02:03");
    EXPECT_EQ(ui::span_text(Seconds(12'600)), "3.5 h");
    RecordingStatus status{.state = RecordingStatus::State::recording};
    EXPECT_EQ(ui::recording_trouble(status).text, "");
    status.queue_fill = 0.9;
    status.disk_time_left = Seconds(45);
    EXPECT_EQ(ui::recording_trouble(status).text,
              "The disk is falling behind. The disk will be full in 45 s.");
    status = {.lost = 2, .lost_by_source = 1};
    EXPECT_EQ(
        ui::recording_trouble(status),
        (ui::TonedText{"2 frames lost: the disk is too slow. 1 frame lost by the camera.", ui::Tone::error}));
}

}  // namespace
}  // namespace ringscope::test
