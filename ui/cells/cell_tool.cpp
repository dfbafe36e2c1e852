#include "ui/cells/cell_tool.h"

#include <QAction>
#include <QFormLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QMenu>
#include <QPainter>
#include <QPushButton>
#include <QSlider>
#include <QSpinBox>
#include <QToolButton>

#include "ui/cells/cell_proposal.h"
#include "ui/rois/roi_layers.h"
#include "ui/theme.h"
#include "ui/widgets/form.h"
#include "ui/widgets/setting_controls.h"

namespace ringscope::ui {
namespace {

constexpr QColor proposal_colour(255, 214, 64);
constexpr int sensitivity_steps = 100;
constexpr int greatest_typed_diameter_px = 1000;

void accept_cells(Workspace& workspace, const CellProposal& proposal) {
    if (proposal.outlines().empty() || !proposal.is_current()) return;
    auto& editor = *workspace.window()->findChild<RoiEditor*>({}, Qt::FindDirectChildrenOnly);
    const std::size_t before = editor.rois().size();
    editor.add_all(cell_rois(proposal.outlines(), editor.rois()));
    const std::size_t added = editor.rois().size() - before;
    if (added == 0) return;
    workspace.put_down_tool();
    workspace.model().notify(
        Notice::Level::info,
        QString("Added %1 proposed %2 as ROIs. Move, reshape or delete any that are wrong.")
            .arg(added)
            .arg(added == 1 ? "cell" : "cells"));
}

class CellLayer final : public ImageLayer {
public:
    CellLayer(Workspace& workspace, CellProposal& proposal) : workspace_(workspace), proposal_(proposal) {}

    void paint(QPainter& painter, const ViewMapping& view) override {
        if (!proposal_.is_open()) return;
        // Thin lines, since there may be thousands, and they are drawn over each frame.
        painter.setPen(QPen(proposal_colour, 0));
        for (const Outline& outline : proposal_.outlines())
            painter.drawPath(outline_in_view({{}, RoiShape::polygon, {outline}}, view));
        if (!mouse_) return;
        const double radius = proposal_.search().diameter_px / 2 * view.zoom;
        painter.setPen(QPen(Qt::white, 0, Qt::DashLine));
        painter.drawEllipse(view.to_view(*mouse_), radius, radius);
    }

    bool mouse_pressed(const ImageMouseEvent& event) override {
        if (!proposal_.is_open() || event.button != Qt::LeftButton) return false;
        proposal_.toggle_at({event.at.x(), event.at.y()});
        return true;
    }

    bool mouse_moved(const ImageMouseEvent& event) override {
        mouse_ = event.at;
        if (proposal_.is_open()) workspace_.repaint_layers();
        return false;
    }

    bool key_pressed(const QKeyEvent& event) override {
        if (!proposal_.is_open() || (event.key() != Qt::Key_Return && event.key() != Qt::Key_Enter))
            return false;
        accept_cells(workspace_, proposal_);
        return true;
    }

    Qt::CursorShape cursor(const ImageMouseEvent& /*event*/) const override {
        return proposal_.is_open() ? Qt::CrossCursor : Qt::ArrowCursor;
    }

private:
    Workspace& workspace_;
    CellProposal& proposal_;
    std::optional<QPointF> mouse_;
};

QAction* add_cell_action(Workspace& workspace) {
    QAction* tool = add_action(workspace.menu(Menu::rois), "&Find cells", Qt::Key_G,
                               "Propose an ROI for each cell. You see them before they are added", {});
    tool->setIcon(painted_icon([](QPainter& painter) {
        painter.drawEllipse(QPointF(8, 8), 4.5, 4.5);
        painter.drawEllipse(QPointF(18, 10), 3, 3);
        painter.drawEllipse(QPointF(12, 18), 3.5, 3.5);
    }));
    workspace.add_tool(tool);
    for (QObject* owner : tool->associatedObjects()) {
        if (auto* button = qobject_cast<QToolButton*>(owner))
            button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    }
    return tool;
}

void add_search_rows(Workspace& workspace, CellProposal& proposal, QFormLayout* form) {
    auto* diameter = new QSpinBox;
    diameter->setRange(static_cast<int>(CellSearch::least_diameter_px), greatest_typed_diameter_px);
    diameter->setSuffix(" pixels");
    diameter->setValue(static_cast<int>(proposal.search().diameter_px));
    add_row(form, "Diameter", diameter,
            "How wide a cell is in this image. The dashed circle at the mouse shows it");
    auto* sensitivity = new QSlider(Qt::Horizontal);
    sensitivity->setRange(0, sensitivity_steps);
    sensitivity->setValue(qRound(proposal.search().sensitivity * sensitivity_steps));
    add_row(form, "Sensitivity", sensitivity,
            "To the right, fainter cells are proposed, and more that are none");

    const auto apply = [&proposal, diameter, sensitivity] {
        proposal.set_search({static_cast<double>(diameter->value()),
                             static_cast<double>(sensitivity->value()) / sensitivity_steps});
    };
    QObject::connect(sensitivity, &QSlider::valueChanged, &proposal, apply);
    QObject::connect(diameter, &QSpinBox::valueChanged, &proposal, [&workspace, apply](int pixels) {
        workspace.remember("cells/diameter", pixels);
        apply();
    });
}

void add_cell_panel(Workspace& workspace, CellProposal& proposal, QAction* tool) {
    auto* panel = new QWidget;
    QFormLayout* section = add_section(panel, "Cells");
    QPushButton* find = make_button("Find cells", {}, [tool] { tool->trigger(); });
    find->setToolTip(tool->toolTip());
    section->addRow(find);

    auto* controls = new QWidget;
    QFormLayout* form = add_section(controls, {});
    add_search_rows(workspace, proposal, form);
    QPushButton* accept = make_button({}, "Make ordinary ROIs of the yellow outlines (Enter)",
                                      [&workspace, &proposal] { accept_cells(workspace, proposal); });
    accept->setAccessibleName("Add cells");
    form->addRow(side_by_side(
        {accept, make_button("Add none", "Add no ROIs (Esc)", [&workspace] { workspace.put_down_tool(); })}));
    QLabel* report = make_note();
    report->setObjectName("cells report");
    form->addRow(report);
    section->addRow(controls);
    workspace.add_to_tab(SideTab::rois, panel);

    const auto show = [&proposal, section, find, controls, accept, report] {
        show_row(section, find, !proposal.is_open());
        show_row(section, controls, proposal.is_open());
        const std::size_t count = proposal.outlines().size();
        accept->setText(count == 1 ? QString("Add 1 cell") : QString("Add %1 cells").arg(count));
        accept->setEnabled(count > 0 && proposal.is_current());
        report->setText(proposal.is_open() ? proposal.report() : QString());
    };
    keep_showing(workspace.model(), panel, show);
    QObject::connect(&proposal, &CellProposal::changed, panel, show);
    QObject::connect(tool, &QAction::toggled, panel, show);
}

}  // namespace

void install_cell_tool(Workspace& workspace) {
    LiveModel& model = workspace.model();
    auto& view = *workspace.window()->findChild<ProjectionView*>({}, Qt::FindDirectChildrenOnly);
    CellSearch search;
    search.diameter_px =
        std::clamp(workspace.remembered("cells/diameter", search.diameter_px).toInt(),
                   static_cast<int>(CellSearch::least_diameter_px), greatest_typed_diameter_px);
    CellProposal& proposal = *new CellProposal(model, view, search);
    workspace.add_layer(std::make_shared<CellLayer>(workspace, proposal));
    QObject::connect(&proposal, &CellProposal::changed, &proposal,
                     [&workspace] { workspace.repaint_layers(); });

    QAction* tool = add_cell_action(workspace);
    QObject::connect(tool, &QAction::toggled, &proposal, [&workspace, &proposal](bool in_hand) {
        proposal.set_open(in_hand);
        if (in_hand) workspace.show_tab(SideTab::rois);
        workspace.repaint_layers();
    });
    QObject::connect(&model, &LiveModel::opening, tool, [&workspace, tool] {
        if (tool->isChecked()) workspace.put_down_tool();
    });
    add_cell_panel(workspace, proposal, tool);
}

}  // namespace ringscope::ui
