// The plot and the figure in the real window, by mouse.
#include <QAction>
#include <QApplication>
#include <QDockWidget>
#include <QLabel>
#include <QTest>

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/experiment/traces.h"
#include "core/files/tiff_stack_writer.h"
#include "tests/figure/pdf_reader.h"
#include "tests/window/live_window.h"
#include "ui/rois/plot.h"
#include "ui/rois/roi_editor.h"
#include "ui/theme.h"

namespace ringscope::test {
namespace {

Roi plot_column(int column) {
    return {"c" + std::to_string(column), RoiShape::rectangle, {{{column + 0.0, 0}, {column + 1.0, 8}}}};
}

/// The film is 40 x 8 pixels, at ten frames a second. Column c rests at 100 + c, and is 100 higher in the
/// three frames around frame 10 + c.
class Plots : public ::testing::Test {
protected:
    void open_film(int frames, int rois, Operation operation = Operation::none) {
        TiffStackWriter stack(folder / "film.tif", {});
        Image image(FrameFormat{{40, 8}, {PixelType::mono16, 16}});
        for (int frame = 0; frame < frames; ++frame) {
            int index = 0;
            for (std::uint16_t& value : image.samples<std::uint16_t>()) {
                const int column = index++ % 40;
                value =
                    static_cast<std::uint16_t>(100 + column + (std::abs(frame - 10 - column) <= 1 ? 100 : 0));
            }
            const ImageView page = image.view();
            stack.append({&page, 1});
        }
        stack.finish();
        Settings settings{.source = {.location = folder / "film.tif", .frame_interval_s = 0.1},
                          .process = {.operation = operation}};
        for (int column = 0; column < rois; ++column) settings.rois.push_back(plot_column(column));
        open(settings);
        ASSERT_TRUE(live->rests_on(0));
        ASSERT_TRUE(rois == 0 || has_measured());
    }
    void open(Settings settings) {
        settings.transfer = {"0", Strategy::copy, Strategy::copy, CropCopy::pack};
        live.emplace(settings);
    }
    bool has_measured() {
        return eventually([&] {
            return !live->model.traces().reading_file() && !content().x_label.isEmpty() &&
                   content().x_range.hi > 1;
        });
    }

    ui::Plot& plot() { return dynamic_cast<ui::Plot&>(*live->window.findChild<QWidget*>("traces plot")); }
    const ui::PlotContent& content() { return plot().content(); }
    ui::RoiEditor& editor() { return *live->window.findChild<ui::RoiEditor*>(); }
    QPoint at(double x, double y) {
        QTest::qWait(300);  // The plot is laid out when it is next drawn.
        return QPointF(plot().position_of(x), plot().height_of(y)).toPoint();
    }
    QString readout_at(QPoint position) {
        QMouseEvent move(QEvent::MouseMove, position, plot().mapToGlobal(position), Qt::NoButton, {}, {});
        QApplication::sendEvent(&plot(), &move);
        return plot().findChild<QLabel*>("plot readout")->text();
    }
    void turn_wheel(QPoint position, int notches) {
        QWheelEvent wheel(position, plot().mapToGlobal(position), {}, {0, 120 * notches}, {}, {},
                          Qt::NoScrollPhase, false);
        QApplication::sendEvent(&plot(), &wheel);
    }
    void drag(Qt::MouseButton button, QPoint from, QPoint to) {
        QTest::mousePress(&plot(), button, {}, from);
        QTest::mouseMove(&plot(), to);
        QTest::mouseRelease(&plot(), button, {}, to);
    }
    bool shows_frame(int frame) {
        return eventually([&] { return live->model.measurements()->stamp.number == frame; });
    }
    void export_figure() {
        live->answer([&] { live->action("Export figure…").trigger(); }, folder / "f.pdf");
        ASSERT_TRUE(live->says("f.pdf"));
    }

    TempDir folder;
    std::optional<LiveWindow> live;
};

TEST_F(Plots, ZoomingIntoALongFileShowsEveryFrame) {
    open_film(2100, 1);
    EXPECT_TRUE(readout_at(at(100, 100)).contains("2 frames from frame"));
    turn_wheel(at(1, 100), 12);
    EXPECT_NEAR(content().x_range.hi - content().x_range.lo, 209.9 * 1.02 / std::pow(1.4, 12), 1e-6);
    EXPECT_EQ(readout_at(at(1.1, 200)), "c0: 200\nFrame 11, 1.1 s");
    EXPECT_EQ(readout_at(at(1.2, 200)), "c0: 100\nFrame 12, 1.2 s");
    live->click("Show all");
    EXPECT_GT(content().x_range.hi, 209.9);
}

TEST_F(Plots, PansAndStillChoosesTheBaselineWhoseFramesAreFilled) {
    open_film(40, 2, Operation::dff);
    // The baseline is frames 0 to 9, of which the last is bright in the first column.
    ASSERT_TRUE(
        eventually([&] { return content().curves.size() == 2 && !std::isnan(content().curves[0].y[0]); }));
    EXPECT_NEAR(content().curves[0].y[0], 100.0 / 110 - 1, 1e-6);
    turn_wheel(at(2, 0), 2);
    const double start = content().x_range.lo;
    drag(Qt::RightButton, at(2.5, 0), at(2, 0));
    EXPECT_NEAR(content().x_range.lo, start + 0.5, 0.01);
    EXPECT_EQ(live->model.settings().process.reference, std::nullopt);
    drag(Qt::LeftButton, at(2, 0), at(3, 0));
    EXPECT_EQ(live->model.settings().process.reference,
              (ReferenceSettings{ReferenceSettings::Kind::frames, 1, 20, 30, {}}));
    drag(Qt::RightButton, at(3, 0), {-5000, 0});
    EXPECT_TRUE(eventually([&] { return std::abs(content().x_range.hi - 3.939) < 1e-6; }))
        << "the file's end";
}

TEST_F(Plots, AClickSelectsAndSeeksInEveryLayout) {
    open_film(60, 40);
    ASSERT_TRUE(eventually([&] { return content().picture && content().rows.size() == 40; }));
    QTest::mouseClick(&plot(), Qt::LeftButton, {}, at(4.5, -35));
    EXPECT_EQ(editor().selected(), 35U);
    EXPECT_TRUE(shows_frame(45));
    ASSERT_TRUE(eventually([&] { return content().strips.size() == 1; }));
    EXPECT_EQ(content().strips[0].curves[0].y[45], 235);
    EXPECT_EQ(content().strips[0].curves[0].colour, ui::theme().series(35));

    live->model.edit([](Settings& settings) { settings.rois.resize(6); });
    ASSERT_TRUE(eventually([&] {
        return !live->model.traces().reading_file() && content().bar && content().dots.size() == 6 &&
               content().dots[4].x.size() == 1;
    }));
    EXPECT_DOUBLE_EQ(content().dots[4].x[0], 1.4);
    const ui::Curve fifth = content().curves[4];
    EXPECT_NEAR((fifth.y[14] - fifth.y[0]) / content().bar->length * content().bar->label.toDouble(), 100,
                1e-6);
    QTest::mouseClick(&plot(), Qt::LeftButton, {}, at(3, -4));
    EXPECT_EQ(editor().selected(), 4U);
    EXPECT_TRUE(shows_frame(30));

    live->choose("Layout of the traces", "Overlaid");
    ASSERT_TRUE(eventually([&] { return content().rows.empty(); }));
    QTest::mouseClick(&plot(), Qt::LeftButton, {}, at(0.9, 190));
    EXPECT_EQ(editor().selected(), 0U);
    live->model.edit([](Settings& settings) { settings.traces.event_threshold = 500; });
    EXPECT_TRUE(eventually([&] { return content().dots.size() == 6 && content().dots[0].x.isEmpty(); }));
}

TEST_F(Plots, WithNoRoiTheWholeFrameIsMeasuredOnceThePlotIsShown) {
    open_film(20, 0);
    QTest::qWait(300);
    EXPECT_TRUE(live->model.traces().history().samples().empty());
    live->action("Traces").trigger();
    ASSERT_TRUE(has_measured());
    EXPECT_EQ(readout_at(at(0.2, 119.5)), "whole: 119.5\nFrame 2, 0.2 s");
}

TEST_F(Plots, TheFigureOfAFileHasItsMarkersAndTheTickedTraces) {
    open_film(20, 3);
    ASSERT_TRUE(live->rests_on(7));
    live->model.experiment().add_marker("puff");
    ASSERT_TRUE(eventually([&] { return plot().marks().events.size() == 1; }));
    editor().set_plotted(editor().rois()[1], false);
    export_figure();
    const std::string text = pdf_text(folder / "f.pdf");
    for (const char* part : {"Mean of 20 frames", "1: c0", "3: c2", "puff"})
        EXPECT_NE(text.find(part), std::string::npos) << text;
    EXPECT_EQ(text.find("c1"), std::string::npos) << text;
}

TEST_F(Plots, LiveATraceComesBackWithUndoAndTheFigureNeedsNoStop) {
    Settings settings = small_demo();
    settings.rois = {plot_column(3), plot_column(9)};
    open(settings);
    ASSERT_TRUE(eventually([&] { return content().curves.size() == 2 && content().curves[0].x.size() > 5; }));
    live->model.stream().start_exports({{{"stats", folder / "stats.csv"}}});
    ASSERT_TRUE(eventually([&] { return live->model.status().exporting; }));
    live->model.experiment().add_marker("puff");
    const QList<double> before = content().curves[1].y;
    const auto is_back = [&] {
        return content().curves.size() == 2 && content().curves[1].y.size() > before.size() &&
               content().curves[1].y.first(before.size()) == before;
    };
    editor().select(1);
    editor().remove_selected();
    ASSERT_TRUE(eventually([&] { return content().curves.size() == 1; }));
    editor().undo();
    EXPECT_TRUE(eventually(is_back));
    editor().remove_all();
    ASSERT_TRUE(eventually([&] { return live->model.traces().rois().size() == 1; }));
    editor().undo();
    ASSERT_TRUE(eventually([&] { return live->model.traces().rois().size() == 2; }));
    EXPECT_TRUE(eventually(is_back));

    export_figure();
    const std::string text = pdf_text(folder / "f.pdf");
    for (const char* part : {"Mean of frames", "2: c9", "puff"})
        EXPECT_NE(text.find(part), std::string::npos) << text;
    live->model.stream().finish_exports();
    ASSERT_TRUE(live->says("stats.csv"));
    for (const char* name : {"f.pdf.meta.json", "stats.csv.meta.json"})
        EXPECT_EQ(nlohmann::json::parse(read_file(folder / name))["markers"][0]["label"], "puff") << name;
}

TEST_F(Plots, ASnapshotGetsTheTimeWhenItIsTicked) {
    Settings settings = small_demo();
    settings.source.size = Size{160, 120};
    settings.display.lut = "red";
    open(settings);
    ASSERT_TRUE(live->shows_new_frames());
    const auto white_in_snapshot = [&](const char* name) {
        live->answer([&] { live->action("Snapshot as a picture…").trigger(); }, folder / name);
        EXPECT_TRUE(live->says(name));
        const QImage image((folder / name).c_str());
        int white = 0;
        for (int i = 0; i < 160 * 20; ++i) white += qGreen(image.pixel(i % 160, i / 160)) > 128 ? 1 : 0;
        return white;
    };
    EXPECT_EQ(white_in_snapshot("plain.png"), 0);
    live->click("Draw the time");
    EXPECT_GT(white_in_snapshot("timed.png"), 20);
}

}  // namespace
}  // namespace ringscope::test
