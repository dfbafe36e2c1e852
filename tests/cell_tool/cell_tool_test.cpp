#include <QAction>
#include <QLabel>
#include <QPushButton>
#include <QSlider>
#include <QSpinBox>
#include <nlohmann/json.hpp>

#include "core/sources/open_source.h"
#include "core/sources/read_image.h"
#include "tests/cells/drawn_cells.h"
#include "tests/window/live_window.h"
#include "ui/cells/cell_proposal.h"

namespace ringscope::test {
namespace {

bool has_caption(LiveWindow& live, const QString& caption) {
    return eventually([&] { return live.window.findChild<ui::ProjectionView*>()->caption() == caption; });
}

bool offers(LiveWindow& live, const QString& text) {
    const auto& button = live.control<QPushButton>("Add cells");
    return eventually([&] { return button.text() == text && button.isEnabled(); });
}

class CellTool : public ::testing::Test {
protected:
    Settings settings() const {
        drawn.save(folder / "movie.tif");
        return {.source = {.location = folder / "movie.tif"},
                .transfer = {"0", Strategy::copy, Strategy::copy, CropCopy::pack}};
    }

    const DrawnCells drawn{};
    const TempDir folder;
    LiveWindow live{settings()};
};

TEST_F(CellTool, TwoClicksMakeRoisThatUndoTakesBack) {
    ASSERT_TRUE(live.rests_on(0));
    live.action("Find cells").trigger();
    ASSERT_TRUE(offers(live, "Add 4 cells"));
    EXPECT_TRUE(
        live.window.findChild<QLabel*>("cells report")->text().startsWith("A proposal, found in 96 frames."));
    EXPECT_TRUE(live.model.settings().rois.empty());
    live.click("Add cells");
    EXPECT_EQ(live.model.settings().rois.size(), 4U);
    EXPECT_TRUE(live.window.workspace().pointer_in_hand());
    EXPECT_TRUE(has_caption(live, ""));

    live.action("Find cells").trigger();
    const QLabel& report = *live.window.findChild<QLabel*>("cells report");
    EXPECT_TRUE(eventually([&] { return report.text().startsWith("No further cells"); }));
    live.action("Undo").trigger();
    EXPECT_TRUE(offers(live, "Add 4 cells"));
}

TEST_F(CellTool, ThePreviewFollowsTheControlsAndTheMouse) {
    ASSERT_TRUE(live.rests_on(0));
    live.action("Find cells").trigger();
    ASSERT_TRUE(offers(live, "Add 4 cells"));
    const auto& proposal = *live.window.findChild<ui::CellProposal*>();
    live.control<QSlider>("Sensitivity").setValue(100);
    EXPECT_GT(proposal.outlines().size(), 4U);
    live.control<QSlider>("Sensitivity").setValue(50);
    live.control<QSpinBox>("Diameter").setValue(90);
    EXPECT_TRUE(
        eventually([&] { return proposal.report().contains("cannot be found in an image of 96x80"); }));
    live.control<QSpinBox>("Diameter").setValue(12);
    ASSERT_TRUE(offers(live, "Add 4 cells"));

    live.drag({70, 18}, {70, 18});
    EXPECT_EQ(proposal.outlines().size(), 3U);
    live.drag({72, 58}, {72, 58});
    live.press(Qt::Key_Return);
    const std::vector<Roi>& rois = live.model.settings().rois;
    ASSERT_EQ(rois.size(), 4U);
    EXPECT_TRUE(contains(rois.back(), {72, 58}));
    for (const Roi& roi : rois) EXPECT_FALSE(contains(roi, {70, 18}));
}

TEST_F(CellTool, AFilesProjectionIsOfAllItsFramesAndCanBeSaved) {
    ASSERT_TRUE(live.rests_on(0));
    live.choose("Show", "Maximum");
    ASSERT_TRUE(has_caption(live, "Maximum, 96 frames"));
    EXPECT_FALSE(live.action("Restart the projection").isEnabled());
    // This cell is at rest in the frame on screen, and the brightest in the projection.
    EXPECT_TRUE(eventually([&] {
        const QImage screen = live.on_screen();
        const auto grey = [&](QPointF at) {
            return qGray(screen.pixel(live.window.mapping().to_view(at).toPoint()));
        };
        return grey({70.5, 18.5}) > grey({50.5, 45.5}) + 50;
    }));

    double highest = 0;
    for (int frame = 0; frame < DrawnCells::frames; ++frame)
        highest = std::max(highest, drawn.frame(frame).view().grey(18 * 96 + 70));
    live.hover({70.5, 18.5});
    const QString readout = QString("x 70, y 18:  %1 (max)").arg(highest, 0, 'g', 7);
    EXPECT_TRUE(
        eventually([&] { return live.window.findChild<QLabel*>("cursor value")->text() == readout; }));
    live.answer([&] { live.click("Save projection…"); }, folder / "max.tif");
    ASSERT_TRUE(live.says("Saved the projection of 96 frames"));
    EXPECT_EQ(read_image(*open_source({.location = folder / "max.tif"}, {}))
                  .value()
                  .image.view()
                  .grey(18 * 96 + 70),
              highest);
    EXPECT_EQ(nlohmann::json::parse(read_file(folder / "max.tif.meta.json"))["projection"]["kind"], "max");

    live.model.edit([](Settings& changed) { changed.process.bin = 2; });
    const auto& view = *live.window.findChild<ui::ProjectionView*>();
    EXPECT_TRUE(
        eventually([&] { return view.cover() && view.cover()->values.at(0).format.size.width == 48; }));
}

TEST(LiveProjection, GrowsAndRestarts) {
    LiveWindow live(small_demo());
    ASSERT_TRUE(live.shows_new_frames());
    live.choose("Show", "Correlation");
    const auto& view = *live.window.findChild<ui::ProjectionView*>();
    const auto projections = [&] {
        return view.maps().maps() ? view.maps().maps()->projections : Projections{};
    };
    ASSERT_TRUE(eventually([&] { return view.has_picture() && projections().frames > 10; }));
    EXPECT_TRUE(view.caption().endsWith("frames so far"));
    const std::int64_t last = projections().last_frame;
    live.click("Restart");
    ASSERT_TRUE(eventually([&] { return projections().frames > 0; }));
    EXPECT_GT(projections().first_frame, last);
}

}  // namespace
}  // namespace ringscope::test
