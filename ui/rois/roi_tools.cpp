#include "ui/rois/roi_tools.h"

#include <QMenu>
#include <QPainter>
#include <QPointer>

#include <algorithm>
#include <array>

#include "core/experiment/saving.h"
#include "core/rois/roi_file.h"
#include "ui/rois/roi_layers.h"
#include "ui/rois/roi_panels.h"
#include "ui/theme.h"
#include "ui/widgets/form.h"

namespace ringscope::ui {
namespace {

struct RoiTool {
    RoiShape shape;
    const char* title;
    Qt::Key key;
    const char* tooltip;
    void (*draw_icon)(QPainter&);
};

void draw_freehand_icon(QPainter& painter) {
    QPainterPath path({12, 8});
    path.cubicTo(17, 1, 24, 8, 19, 15);
    path.cubicTo(15, 22, 4, 21, 4, 12);
    path.cubicTo(4, 5, 9, 11, 12, 8);
    painter.drawPath(path);
}

constexpr std::array roi_tools{
    RoiTool{RoiShape::rectangle, "&Rectangle", Qt::Key_R,
            "Drag a rectangle to measure its mean over time. Shift makes a square",
            [](QPainter& painter) { painter.drawRect(4, 6, 16, 12); }},
    RoiTool{RoiShape::oval, "&Oval", Qt::Key_O,
            "Drag an oval around a cell to measure its mean over time. Shift makes a circle",
            [](QPainter& painter) { painter.drawEllipse(3, 5, 18, 14); }},
    RoiTool{RoiShape::polygon, "&Polygon", Qt::Key_P,
            "Click each corner of a region, and double-click the last, to measure its mean over time",
            [](QPainter& painter) {
                painter.drawPolygon(QPolygonF({{4, 9}, {13, 4}, {20, 10}, {17, 19}, {7, 18}}));
            }},
    RoiTool{RoiShape::freehand, "Freehan&d", Qt::Key_D,
            "Hold the button and trace around a cell to measure its mean over time", draw_freehand_icon},
};

std::vector<QAction*> add_roi_drawing_tools(Workspace& workspace, RoiEditor& editor) {
    std::vector<QAction*> tools;
    for (const RoiTool& row : roi_tools) {
        QAction* tool = add_action(workspace.menu(Menu::rois), row.title, row.key, row.tooltip,
                                   [&workspace] { workspace.show_tab(SideTab::rois); });
        tool->setIcon(painted_icon(row.draw_icon));
        workspace.add_tool(tool);
        workspace.add_layer(make_drawing_layer(workspace, editor, row.shape, tool));
        tools.push_back(tool);
    }
    // Last, so that it sees the mouse first.
    workspace.add_layer(make_roi_layer(workspace, editor, [tools] {
        return std::any_of(tools.begin(), tools.end(), [](const QAction* tool) { return tool->isChecked(); });
    }));
    return tools;
}

void save_roi_file(Workspace& workspace) {
    LiveModel& model = workspace.model();
    const QString filter =
        model.settings().rois.size() == 1 ? "ImageJ ROIs (*.zip *.roi)" : "ImageJ ROI sets (*.zip)";
    const auto path = workspace.ask_save_path("Save ROIs", filter, "_RoiSet.zip");
    if (!path) return;
    QString report = "Saved the ROIs as " + to_qt(path->string()) + ".";
    if (grid_of(model.settings().process) != PixelGrid{})
        report += " They fit the image as it is cropped and binned now.";
    model.run_in_background([path = *path, rois = model.settings().rois] { save_rois(path, rois); },
                            [&model, report] { model.notify(Notice::Level::info, report); });
}

void add_roi_edit_actions(Workspace& workspace, RoiEditor& editor, RoiActions& actions) {
    QMenu* menu = workspace.menu(Menu::rois);
    add_action(menu, "&Add an oval in the middle", Qt::CTRL | Qt::Key_N,
               "The arrow keys then move it, ten pixels with Shift; with Ctrl they resize it", [&] {
                   add_roi_in_middle(editor, RoiShape::oval);
                   workspace.focus_image();
               });
    actions.rename = add_action(menu, "Rena&me", Qt::Key_F2,
                                "Rename the selected ROI. The name heads its column in exports", {});
    actions.remove = add_action(menu, "D&elete", Qt::Key_Delete, "Delete the selected ROI",
                                [&] { editor.remove_selected(); });
    QAction* remove_all = add_action(menu, "Dele&te all", {}, "Delete every ROI. Undo brings them back",
                                     [&] { editor.remove_all(); });
    QAction* undo = add_action(menu, "&Undo", Qt::CTRL | Qt::Key_Z, "Take back the last change to the ROIs",
                               [&] { editor.undo(); });
    actions.background = add_action(
        menu, "Use as &background", {},
        "Select an ROI on a patch with no cells. Its mean on this frame is then subtracted from every pixel, "
        "without which ΔF/F comes out too small",
        [&] { editor.use_selected_as_background(); });

    const auto enable = [&editor, actions, remove_all, undo] {
        for (QAction* action : {actions.rename, actions.remove, actions.background})
            action->setEnabled(editor.selected().has_value());
        remove_all->setEnabled(!editor.rois().empty());
        undo->setEnabled(editor.can_undo());
    };
    enable();
    QObject::connect(&editor, &RoiEditor::changed, undo, enable);
}

void add_roi_file_actions(Workspace& workspace, RoiEditor& editor, RoiActions& actions) {
    QMenu* menu = workspace.menu(Menu::rois);
    actions.load =
        add_action(menu, "&Load ROIs…", {}, "Add the ROIs of an ImageJ .roi file or RoiSet.zip", [&] {
            if (const auto path = workspace.ask_open_path("Load ROIs", "ImageJ ROIs (*.roi *.zip)"))
                load_roi_file(workspace, *path);
        });
    actions.save =
        add_action(menu, "&Save ROIs…", {}, "Save the ROIs in a file that ImageJ's ROI Manager opens too",
                   [&] { save_roi_file(workspace); });
    actions.export_traces = add_action(
        menu, "E&xport traces…", {},
        "Save the traces as a table: for every frame of a file, or live, since the processing last changed",
        [&] {
            const auto path = workspace.ask_save_path("Export traces", "Tables (*.csv)", "_traces.csv");
            if (path) save_traces(workspace.model().stream(), *path, true);
        });
    workspace.menu(Menu::exports)->addAction(actions.export_traces);

    const auto enable = [&editor, actions] { actions.save->setEnabled(!editor.rois().empty()); };
    enable();
    QObject::connect(&editor, &RoiEditor::changed, actions.save, enable);
}

}  // namespace

void install_roi_tools(Workspace& workspace) {
    RoiEditor& editor = *new RoiEditor(workspace.model(), workspace.window());
    QObject::connect(&editor, &RoiEditor::changed, &editor, [&workspace] { workspace.repaint_layers(); });

    RoiActions actions;
    actions.tools = add_roi_drawing_tools(workspace, editor);
    install_line_profile(workspace, editor);
    workspace.menu(Menu::rois)->addSeparator();
    add_roi_edit_actions(workspace, editor, actions);
    workspace.menu(Menu::rois)->addSeparator();
    add_roi_file_actions(workspace, editor, actions);
    install_roi_list(workspace, editor, actions);
    install_traces(workspace, editor, actions.export_traces);
}

void load_roi_file(Workspace& workspace, const std::filesystem::path& path) {
    struct Loaded {
        std::vector<Roi> rois;
        std::vector<std::string> left_out;
    };
    const auto loaded = std::make_shared<Loaded>();
    const QPointer editor = workspace.window()->findChild<RoiEditor*>();
    const auto add = [loaded, editor, &workspace] {
        if (editor.isNull()) return;
        editor->add_all(loaded->rois);
        workspace.show_tab(SideTab::rois);
        if (grid_of(editor->model().settings().process) != PixelGrid{}) {
            editor->model().notify(
                Notice::Level::warning,
                "The ROIs were placed on the image as it is cropped and binned now. If they were "
                "drawn on whole frames, load them before cropping or binning.");
        }
        if (loaded->left_out.empty()) return;
        editor->model().notify(Notice::Level::warning, to_qt(left_out_rois_notice(loaded->left_out)));
    };
    workspace.model().run_in_background([loaded, path] { loaded->rois = load_rois(path, &loaded->left_out); },
                                        add);
}

}  // namespace ringscope::ui
