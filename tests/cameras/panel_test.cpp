#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QThread>

#include "gpu/open_pipeline.h"
#include "tests/cameras/fake_gige.h"
#include "ui/main_window.h"

namespace ringscope::test {
namespace {

template <typename Condition>
bool panel_reaches(Condition condition) {
    for (const auto end = Clock::now() + std::chrono::minutes(2); !condition(); QThread::msleep(10)) {
        if (Clock::now() > end) return false;
        QApplication::processEvents();
    }
    return true;
}

/// The widget on screen that has this text or accessible name.
template <typename Widget>
Widget* shown_widget(const QWidget& window, const QString& name) {
    for (Widget* widget : window.findChildren<Widget*>()) {
        if (!widget->isVisible()) continue;
        if (widget->accessibleName() == name || widget->property("text").toString().startsWith(name))
            return widget;
    }
    return nullptr;
}

void choose_entry(QComboBox* list, const QString& title) {
    ASSERT_NE(list, nullptr);
    ASSERT_TRUE(panel_reaches([&] { return list->findText(title) >= 0; })) << title.toStdString();
    Q_EMIT list->activated(list->findText(title));
}

void type_into(QLineEdit* field, const QString& text) {
    ASSERT_NE(field, nullptr);
    field->selectAll();
    QKeyEvent typing(QEvent::KeyPress, 0, Qt::NoModifier, text);
    QApplication::sendEvent(field, &typing);
    QKeyEvent enter(QEvent::KeyPress, Qt::Key_Return, Qt::NoModifier);
    QApplication::sendEvent(field, &enter);
}

TEST_F(FakeGigE, ThePanelFindsOpensAndSetsTheCamera) {
    start_camera();
    int argc = 0;
    const QApplication application(argc, nullptr);
    ui::LiveModel model([] { return gpu::open_pipeline(); });
    model.set_settings({.source = {.size = Size{64, 48}}});
    ui::MainWindow window(model);
    window.resize(1366, 700);
    window.show();
    window.workspace().show_tab(ui::SideTab::source);
    const EngineStatus& status = model.status();

    auto* cameras = shown_widget<QComboBox>(window, "Camera");
    ASSERT_NE(cameras, nullptr);
    EXPECT_LT(cameras->findText("Aravis", Qt::MatchContains), 0);
    EXPECT_EQ(shown_widget<QLineEdit>(window, "exposure"), nullptr);
    shown_widget<QPushButton>(window, "Search the network")->click();
    choose_entry(cameras, "Aravis Fake (GV01)");
    ASSERT_TRUE(panel_reaches([&] { return status.camera && status.state == RunState::running; }));

    choose_entry(shown_widget<QComboBox>(window, "Format"), "16-bit grey (Mono16)");
    ASSERT_TRUE(panel_reaches([&] { return status.source->format.pixel.type == PixelType::mono16; }));
    choose_entry(shown_widget<QComboBox>(window, "Binning"), "2 × 2");
    ASSERT_TRUE(panel_reaches([&] { return status.source->format.size == Size{256, 256}; }));

    auto* exposure = shown_widget<QLineEdit>(window, "exposure");
    type_into(exposure, "4.0004");
    ASSERT_TRUE(panel_reaches([&] { return exposure->text() == "4"; }));

    auto* automatic = shown_widget<QCheckBox>(window, "automatic gain");
    ASSERT_NE(automatic, nullptr);
    if (!automatic->isChecked()) automatic->click();
    ASSERT_TRUE(panel_reaches([&] { return value_of(*status.camera, CameraFeature::auto_gain) == 1; }));
    EXPECT_EQ(shown_widget<QLabel>(window, "Turn off"), nullptr);
    model.edit([](Settings& settings) { settings.process.operation = Operation::dff; });
    ASSERT_TRUE(panel_reaches(
        [&] { return shown_widget<QLabel>(window, "Turn off the camera's automatic gain") != nullptr; }));
    const std::int64_t processed = status.frames_processed;
    ASSERT_TRUE(panel_reaches([&] { return status.frames_processed > processed + 40; }));
    if (const char* path = std::getenv("RINGSCOPE_SCREENSHOT")) window.grab().save(path);

    shown_widget<QCheckBox>(window, "external trigger")->click();
    ASSERT_TRUE(panel_reaches([&] { return status.state == RunState::waiting_for_trigger; }));
    EXPECT_FALSE(shown_widget<QLineEdit>(window, "frame rate")->isEnabled());
    kill_camera();
    ASSERT_TRUE(panel_reaches([&] { return status.state == RunState::unplugged; }));
    EXPECT_FALSE(exposure->isEnabled());
    start_camera();
    ASSERT_TRUE(panel_reaches([&] { return status.state == RunState::waiting_for_trigger; }));
    EXPECT_EQ(exposure->text(), "4");
}

}  // namespace
}  // namespace ringscope::test
