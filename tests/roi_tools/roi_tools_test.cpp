// Drives the real window with the mouse and the keyboard.
#include "ui/rois/roi_tools.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QTest>
#include <QTimer>
#include <algorithm>
#include <cmath>

#include "core/files/tiff_writer.h"
#include "core/rois/roi_file.h"
#include "core/rois/roi_geometry.h"
#include "gpu/open_pipeline.h"
#include "tests/support/files.h"
#include "ui/main_window.h"
#include "ui/rois/plot.h"
#include "ui/theme.h"

namespace ringscope::ui {
namespace {

template <typename Condition>
bool eventually(Condition condition) {
    return QTest::qWaitFor(condition, 120'000);
}

/// The film has 20 frames, half a second apart, with a background of 100. One square cell, from (40, 40) to
/// (80, 80), rests at 300 and is at 500 in frames 10 and 11.
class RoiTools : public ::testing::Test {
protected:
    void SetUp() override {
        qputenv("XDG_CONFIG_HOME", (folder / "config").c_str());
        std::filesystem::create_directory(folder / "film");
        for (int frame = 0; frame < 20; ++frame) {
            Image image({{200, 160}, {PixelType::mono16, 16}});
            int index = 0;
            for (std::uint16_t& value : image.samples<std::uint16_t>()) {
                const bool in_cell = index % 200 / 40 == 1 && index / 200 / 40 == 1;
                value = !in_cell ? 100 : frame / 2 == 5 ? 500 : 300;
                ++index;
            }
            save_tiff(folder / fmt::format("film/{}.tif", frame), image.view());
        }
        Settings settings;
        settings.source = {.location = folder / "film", .pixel_size_um = 0.25, .frame_interval_s = 0.5};
        settings.transfer = {"0", Strategy::copy, Strategy::copy, CropCopy::pack};
        model.set_settings(settings);
        QObject::connect(&model, &LiveModel::noticed,
                         [this](const Notice& notice) { notices += notice.text; });
        window = std::make_unique<MainWindow>(model);
        window->resize(1366, 768);
        window->show();
        window->activateWindow();
        ASSERT_TRUE(QTest::qWaitForWindowActive(window.get(), 60'000));
        ASSERT_TRUE(eventually([&] { return model.measurements() && model.status().source; }));
        model.stream().player().set_playing(false);
        go_to_frame(2);
        window->image_widget().setFocus();
    }

    void go_to_frame(int frame) {
        model.stream().player().seek(frame);
        ASSERT_TRUE(shows_frame(frame));
    }
    bool shows_frame(int frame) {
        return eventually([&] { return model.measurements()->stamp.number == frame; });
    }

    static void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
        QTest::keyClick(QApplication::focusWidget(), key, modifiers);
        QTest::qWait(1);
    }
    QPoint in_view(QPointF in_image) { return window->mapping().to_view(in_image).toPoint(); }
    void click(QPointF at) { QTest::mouseClick(&window->image_widget(), Qt::LeftButton, {}, in_view(at)); }

    static void drag_over(QWidget* widget, const std::vector<QPoint>& path) {
        QTest::mousePress(widget, Qt::LeftButton, {}, path.front());
        for (const QPoint at : path) QTest::mouseMove(widget, at);
        QTest::mouseRelease(widget, Qt::LeftButton, {}, path.back());
        QTest::qWait(1);
    }
    void drag(const std::vector<QPointF>& path) {
        std::vector<QPoint> points(path.size());
        std::transform(path.begin(), path.end(), points.begin(), [&](QPointF at) { return in_view(at); });
        drag_over(&window->image_widget(), points);
    }
    void draw_cell() {
        press(Qt::Key_R);
        drag({{40, 40}, {80, 80}});
    }

    void trigger(const QString& title) {
        const auto actions = window->findChildren<QAction*>();
        const auto found = std::find_if(actions.begin(), actions.end(), [&](const QAction* action) {
            return action->text().remove('&') == title;
        });
        ASSERT_NE(found, actions.end());
        ASSERT_TRUE((*found)->isEnabled());
        (*found)->trigger();
    }
    /// Triggers an action that asks for a file, and types `name`.
    void trigger_with_file(const QString& title, const char* name) {
        QTimer typist;
        QObject::connect(&typist, &QTimer::timeout, [&] {
            auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
            if (dialog == nullptr) return;
            auto* field = dialog->findChild<QLineEdit*>("fileNameEdit");
            field->setText((folder / name).c_str());
            QTest::keyClick(field, Qt::Key_Return);
        });
        typist.start(20);
        trigger(title);
    }

    const std::vector<Roi>& rois() { return model.settings().rois; }
    Box box_of(std::size_t roi) { return bounds_of(rois().at(roi).outlines); }
    Plot& plot(const char* name = "traces plot") {
        return dynamic_cast<Plot&>(*window->findChild<QWidget*>(name));
    }
    /// Waits until the top curve has this many points, and this value at one of them.
    bool plots(qsizetype points, qsizetype index, double value, const char* name = "traces plot") {
        return eventually([&] {
            const auto& curves = plot(name).content().curves;
            return !curves.empty() && curves.back().y.size() == points &&
                   std::abs(curves.back().y[index] - value) < 1e-5;
        });
    }
    bool told(const char* text) {
        return eventually([&] { return notices.find(text) != std::string::npos; });
    }

    test::TempDir folder;
    std::string notices;
    LiveModel model{[] { return gpu::open_pipeline(); }};
    std::unique_ptr<MainWindow> window;
};

TEST_F(RoiTools, DrawsEachShape) {
    EXPECT_FALSE(plot().isVisible());
    draw_cell();
    EXPECT_TRUE(plot().isVisible());
    press(Qt::Key_O);
    drag({{130, 50}, {100, 20}});
    click({150, 20});  // Not a drag, so not a shape.
    press(Qt::Key_P);
    for (const QPointF corner : {QPointF(100, 100), QPointF(140, 100), QPointF(5, 5)}) click(corner);
    press(Qt::Key_Backspace);
    click({120, 140});
    click({100, 100});
    press(Qt::Key_D);
    drag({{20, 100}, {60, 110}, {50, 140}, {20, 130}});
    press(Qt::Key_P);
    for (const QPointF corner : {QPointF(150, 10), QPointF(190, 10), QPointF(190, 50)}) click(corner);
    press(Qt::Key_Escape);

    EXPECT_EQ(rois(), (std::vector<Roi>{
                          {"ROI 1", RoiShape::rectangle, {{{40, 40}, {80, 80}}}},
                          {"ROI 2", RoiShape::oval, {{{100, 20}, {130, 50}}}},
                          {"ROI 3", RoiShape::polygon, {{{100, 100}, {140, 100}, {120, 140}}}},
                          {"ROI 4", RoiShape::freehand, {{{20, 100}, {60, 110}, {50, 140}, {20, 130}}}}}));
    const QImage screen = window->image_widget().grab().toImage();
    const auto on_edge = [&](int dy) { return screen.pixelColor(in_view({60, 80}) + QPoint(0, dy)); };
    EXPECT_GT(std::max(on_edge(0).saturation(), on_edge(-1).saturation()), 100);
}

TEST_F(RoiTools, MovesResizesDeletesAndUndoes) {
    draw_cell();
    press(Qt::Key_Escape);
    drag({{60, 60}, {70, 55}});
    EXPECT_EQ(box_of(0), (Box{{50, 35}, {90, 75}}));
    drag({{90, 75}, {100, 95}});
    EXPECT_EQ(box_of(0), (Box{{50, 35}, {100, 95}}));
    press(Qt::Key_Delete);
    EXPECT_TRUE(rois().empty());
    EXPECT_FALSE(plot().isVisible());
    press(Qt::Key_Z, Qt::ControlModifier);
    press(Qt::Key_Z, Qt::ControlModifier);
    EXPECT_EQ(box_of(0), (Box{{50, 35}, {90, 75}}));
}

TEST_F(RoiTools, WorksByKeyboardAlone) {
    press(Qt::Key_N, Qt::ControlModifier);
    press(Qt::Key_Left, Qt::ShiftModifier);
    press(Qt::Key_Down);
    press(Qt::Key_Right, Qt::ControlModifier);
    EXPECT_EQ(box_of(0), (Box{{84, 75}, {97, 87}}));
    press(Qt::Key_R);
    press(Qt::Key_Return);
    press(Qt::Key_PageDown);
    press(Qt::Key_F2);
    QTest::keyClicks(QApplication::focusWidget(), "ROI 2");
    press(Qt::Key_Return);
    ASSERT_EQ(rois().size(), 2U);
    EXPECT_TRUE(eventually([&] { return rois()[0].name == "ROI 2-2"; }));
    EXPECT_EQ(rois()[1].shape, RoiShape::rectangle);
}

TEST_F(RoiTools, APausedFileShowsItsWholeTraceWhichSeeksAndChoosesTheBaseline) {
    draw_cell();
    ASSERT_TRUE(plots(20, 10, 500));
    EXPECT_EQ(plot().content().x_label, "Time (s)");
    EXPECT_EQ(plot().content().curves[0].x.back(), 9.5);
    const auto at_time = [&](double seconds) { return QPoint(qRound(plot().position_of(seconds)), 30); };
    QTest::mouseClick(&plot(), Qt::LeftButton, {}, at_time(7));
    EXPECT_TRUE(shows_frame(14));
    EXPECT_TRUE(eventually([&] { return plot().marks().now == 7; }));

    model.edit([](Settings& settings) { settings.process.operation = Operation::dff; });
    ASSERT_TRUE(plots(20, 10, 200.0 / 300));
    drag_over(&plot(), {at_time(5.5), at_time(4)});
    EXPECT_EQ(model.settings().process.reference,
              (ReferenceSettings{ReferenceSettings::Kind::frames, 1, 8, 11, {}}));
    EXPECT_TRUE(plots(20, 0, -100.0 / 400));
    EXPECT_TRUE(eventually([&] { return plot().marks().baseline == Range{3.75, 5.75}; }));
}

TEST_F(RoiTools, SetBaselineOnAFileNamesItsFramesForThePlotAndTheExports) {
    draw_cell();
    model.edit([](Settings& settings) { settings.process.operation = Operation::dff; });
    ASSERT_TRUE(plots(20, 10, 200.0 / 300));
    ASSERT_TRUE(eventually([&] { return model.status().recipe->operation == Operation::dff; }));
    go_to_frame(10);
    press(Qt::Key_B);
    EXPECT_EQ(model.settings().process.reference,
              (ReferenceSettings{ReferenceSettings::Kind::frames, 1, 10, 14, {}}));
    EXPECT_TRUE(plots(20, 0, -80.0 / 380));

    go_to_frame(18);  // Too near the end for five frames.
    press(Qt::Key_B);
    EXPECT_EQ(model.settings().process.reference,
              (ReferenceSettings{ReferenceSettings::Kind::frames, 1, 15, 19, {}}));
}

TEST_F(RoiTools, ABackgroundRoiSetsTheOffsetAndLeavesThePlot) {
    draw_cell();
    drag({{120, 100}, {160, 140}});
    for (const double left : {100, 0}) {  // Taking it again must not subtract it twice.
        ASSERT_TRUE(eventually([&] {
            const auto& means = model.measurements()->rois;
            return means.size() == 2 && means[1].raw == left &&
                   model.status().recipe->offset == model.settings().process.offset;
        }));
        trigger("Use as background");
        EXPECT_EQ(model.settings().process.offset, 100);
    }
    EXPECT_TRUE(plots(20, 10, 400));
    EXPECT_EQ(plot().content().curves.size(), 1U);
}

TEST_F(RoiTools, RoisStayOnTheirCellsThroughCropAndBinning) {
    draw_cell();
    model.edit([](Settings& settings) {
        settings.process = {.crop = Rect{20, 10, 160, 120}, .offset = 50, .bin = 2};
    });
    EXPECT_EQ(box_of(0), (Box{{10, 15}, {30, 35}}));
    EXPECT_TRUE(plots(20, 10, 450));
}

TEST_F(RoiTools, ExportsTracesAndSavesAndLoadsRois) {
    draw_cell();
    trigger_with_file("Export traces…", "traces.csv");
    ASSERT_TRUE(told("traces.csv"));
    const std::string table = test::read_file(folder / "traces.csv");
    EXPECT_TRUE(table.starts_with("frame,time_s,ROI 1")) << table;
    EXPECT_NE(table.find("\n11,5.5,500"), std::string::npos) << table;
    EXPECT_EQ(std::count(table.begin(), table.end(), '\n'), 21);

    trigger_with_file("Save ROIs…", "cells.zip");
    ASSERT_TRUE(told("cells.zip"));
    const std::vector<Roi> saved = rois();
    EXPECT_EQ(load_rois(folder / "cells.zip"), saved);
    trigger("Delete all");
    trigger_with_file("Load ROIs…", "cells.zip");
    EXPECT_TRUE(eventually([&] { return rois() == saved; }));

    test::write_file(folder / "bad.roi", "x,y");
    load_roi_file(window->workspace(), folder / "bad.roi");
    EXPECT_TRUE(told("not an ImageJ ROI"));
    EXPECT_EQ(rois(), saved);
}

TEST_F(RoiTools, HundredsOfRoisAreOutlinedAndTheSelectedOneIsPlotted) {
    const auto outlined = [&] {
        const QImage screen = window->image_widget().grab().toImage();
        const QPoint edge = in_view({60, 80});
        return screen.pixelColor(edge).saturation() + screen.pixelColor(edge - QPoint(0, 1)).saturation() >
               50;
    };
    window->findChild<QComboBox*>("traces layout")->setCurrentText("Overlaid");
    model.edit([](Settings& settings) {
        for (int i = 0; i < 300; ++i)
            settings.rois.push_back({std::to_string(i), RoiShape::oval, {{{150, 100}, {160, 110}}}});
    });
    ASSERT_TRUE(plots(20, 10, 100));
    EXPECT_FALSE(outlined());
    model.edit([](Settings& settings) {
        settings.rois.push_back({"cell", RoiShape::rectangle, {{{40, 40}, {80, 80}}}});
    });
    EXPECT_TRUE(outlined());
    click({60, 60});
    EXPECT_TRUE(plots(20, 10, 500));
    EXPECT_EQ(plot().content().curves.size(), 24U);
}

TEST_F(RoiTools, TheLineProfileIsInMicrometres) {
    press(Qt::Key_N);
    drag({{20.5, 60.5}, {100.5, 60.5}});
    ASSERT_TRUE(plots(81, 20, 300, "profile plot"));
    const PlotContent& content = plot("profile plot").content();
    EXPECT_EQ(content.x_label, "Distance (µm)");
    EXPECT_EQ(content.curves[0].x[20], 5);
    EXPECT_EQ(content.curves[0].y[19], 100);
    go_to_frame(10);
    EXPECT_TRUE(plots(81, 59, 500, "profile plot"));
}

TEST_F(RoiTools, TheLineProfileAllowsForOblongPixels) {
    save_tiff(folder / "oblong.tif", Image({{200, 160}, {PixelType::mono16, 16}}).view(), 0.25, 3);
    model.open({.location = folder / "oblong.tif"});
    ASSERT_TRUE(
        eventually([&] { return model.status().source && model.status().source->pixel_aspect == 3; }));
    press(Qt::Key_N);
    drag({{60.5, 20.5}, {60.5, 100.5}});
    ASSERT_TRUE(plots(81, 0, 0, "profile plot"));
    EXPECT_EQ(plot("profile plot").content().curves[0].x[20], 15);
}

TEST_F(RoiTools, LiveTracesGrowAndShowMarkers) {
    model.open({.location = "demo", .size = Size{200, 160}});
    // Nothing can be drawn until the new source has a picture.
    ASSERT_TRUE(eventually([&] {
        return model.status().source->live && model.measurements() && model.measurements()->stamp.number > 2;
    }));
    draw_cell();
    ASSERT_EQ(model.settings().rois.size(), 1U);
    const auto points = [&] {
        return plot().content().curves.empty() ? 0 : plot().content().curves[0].x.size();
    };
    ASSERT_TRUE(eventually([&] { return points() > 5; }));
    model.experiment().add_marker("<b>puff</b>");
    ASSERT_TRUE(eventually([&] { return plot().marks().events.size() == 1; }));
    EXPECT_EQ(plot().marks().events[0].label, "<b>puff</b>");
    const double first_time = plot().content().curves[0].x.front();
    press(Qt::Key_R);
    drag({{120, 100}, {150, 130}});
    ASSERT_TRUE(eventually([&] { return plot().content().curves.size() == 2; }));
    EXPECT_EQ(plot().content().curves[0].x.front(), first_time);
    EXPECT_EQ(plot().marks().events.size(), 1U);
    press(Qt::Key_Delete);
    press(Qt::Key_R);
    drag({{20, 100}, {50, 130}});
    EXPECT_EQ(model.settings().rois.back().name, "ROI 3") << "another cell must not go on in ROI 2's column";
    for (const bool dark : {false, true}) {
        apply_theme(dark);
        EXPECT_TRUE(eventually([&] { return plot().grab().toImage().pixelColor(1, 1) == theme().base; }));
    }
    EXPECT_EQ(window->size(), QSize(1366, 768));
}

}  // namespace
}  // namespace ringscope::ui

int main(int argc, char** argv) {
    ::testing::InitGoogleTest(&argc, argv);
    const ringscope::test::TempDir home;
    for (const char* name : {"XDG_DATA_HOME", "XDG_STATE_HOME"}) qputenv(name, home.path().c_str());
    setenv("XDG_CACHE_HOME", home.path().c_str(), 0);  // One that is set holds kernels from other suites.
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    const QApplication application(argc, argv);
    return RUN_ALL_TESTS();
}
