#include "ui/panels/picture_panel.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>

#include "ui/widgets/form.h"
#include "ui/widgets/setting_controls.h"

namespace ringscope::ui {
namespace {

std::vector<ListEntry> figure_image_entries(LiveModel& model) {
    const auto entry = [&model](FigureImage image, const QString& title, const QString& tooltip) {
        const auto choose = [&model, image] {
            model.edit([image](Settings& settings) { settings.pictures.figure_image = image; });
        };
        return ListEntry{title, choose, model.settings().pictures.figure_image == image, tooltip};
    };
    return {entry(FigureImage::tissue, "Tissue",
                  "The mean of the frames before the operation; for speckle, of the result"),
            entry(FigureImage::mean, "Mean", "The mean of the result"),
            entry(FigureImage::max, "Maximum", "The highest value of the result at each pixel"),
            entry(FigureImage::std, "Standard deviation", "Bright where the result varies"),
            entry(FigureImage::correlation, "Correlation",
                  "Bright where neighbouring pixels vary together, as in active cells")};
}

}  // namespace

void install_picture_panel(Workspace& workspace) {
    LiveModel& model = workspace.model();
    auto* panel = new QWidget;
    QFormLayout* form = add_section(panel, "Saved pictures");
    const auto add_switch = [&](bool FrameAnnotations::*which, const QString& title, const QString& tooltip) {
        QCheckBox* field = switch_field(
            model, title, [&model, which] { return model.settings().pictures.annotations.*which; },
            [which](Settings& settings, bool on) { settings.pictures.annotations.*which = on; });
        add_row(form, {}, field, tooltip + " onto picture snapshots and movies");
    };
    add_switch(&FrameAnnotations::scale_bar, "Draw the scale bar",
               "Draw a scale bar, in pixels if their size is not known,");
    add_switch(&FrameAnnotations::colour_bar, "Draw the colour bar", "Draw the colours and their range");
    add_switch(&FrameAnnotations::time, "Draw the time", "Draw each frame's time, or else its number,");
    add_row(form, "Figure image", list_field(model, [&model] { return figure_image_entries(model); }),
            "What File > Export figure shows under the ROIs");
    workspace.add_to_tab(SideTab::display, panel);
}

}  // namespace ringscope::ui
