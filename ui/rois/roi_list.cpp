#include <QAction>
#include <QFormLayout>
#include <QLabel>
#include <QListWidget>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

#include "core/rois/roi_mask.h"
#include "ui/rois/roi_panels.h"
#include "ui/theme.h"
#include "ui/widgets/form.h"

namespace ringscope::ui {
namespace {

QIcon roi_swatch(std::size_t index) {
    return painted_icon([index](QPainter& painter) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(theme().series(index));
        painter.drawEllipse(QPointF(12, 12), 8, 8);
    });
}

class RoiList : public QListWidget {
public:
    explicit RoiList(RoiEditor& editor) : editor_(editor) {
        setAccessibleName("ROIs");
        setUniformItemSizes(true);
        setEditTriggers(DoubleClicked);
        setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        setFixedHeight(190);
        connect(&editor, &RoiEditor::changed, this, [this] { show_rois(); });
        connect(this, &QListWidget::itemChanged, this, [this](QListWidgetItem* item) { take_edit(*item); });
        connect(this, &QListWidget::itemSelectionChanged, this, [this] {
            if (updating_) return;
            const auto chosen = selectedIndexes();
            editor_.select(chosen.isEmpty() ? std::nullopt
                                            : std::optional<std::size_t>(chosen.front().row()));
        });
        show_rois();
    }

private:
    void show_rois() {
        updating_ = true;
        const auto wanted = static_cast<int>(editor_.rois().size());
        while (count() > wanted) delete takeItem(count() - 1);
        while (count() < wanted) {
            auto* added = new QListWidgetItem(roi_swatch(static_cast<std::size_t>(count())), {});
            added->setFlags(added->flags() | Qt::ItemIsEditable);
            addItem(added);
        }
        int index = 0;
        for (const Roi& roi : editor_.rois()) {
            item(index)->setText(to_qt(roi.name));
            item(index++)->setCheckState(editor_.plotted(roi) ? Qt::Checked : Qt::Unchecked);
        }
        if (const auto selected = editor_.selected()) {
            setCurrentRow(static_cast<int>(*selected), QItemSelectionModel::ClearAndSelect);
        } else {
            clearSelection();
        }
        updating_ = false;
    }

    void take_edit(const QListWidgetItem& edited) {
        if (updating_) return;
        const auto index = static_cast<std::size_t>(row(&edited));
        const Roi& roi = editor_.rois().at(index);
        if (edited.text() != to_qt(roi.name)) return editor_.rename(index, edited.text());
        editor_.set_plotted(roi, edited.checkState() == Qt::Checked);
    }

    RoiEditor& editor_;
    bool updating_ = false;
};

/// The selected ROI's area and its mean on the frame in view.
QString roi_facts(const RoiEditor& editor) {
    const auto index = editor.selected();
    const auto& frame = editor.model().measurements();
    if (!index || !frame)
        return editor.rois().empty() ? "Choose a shape above and draw around a cell."
                                     : "Click an ROI to select it.";
    std::size_t pixels = 0;
    for (const PixelRun& run : mask_of(editor.rois()[*index], frame->format.size)) pixels += run.count;
    if (pixels == 0) return "It lies outside the image.";
    QString text = QString("%1 pixels").arg(pixels);
    if (const auto& source = editor.model().status().source; source && source->pixel_size_um) {
        const double pixel_um2 = source->pixel_area_um2(editor.model().settings().process.bin).value();
        text += QString(", %1 µm²").arg(number_text(static_cast<double>(pixels) * pixel_um2, 4));
    }
    const auto mean = frame->rois.size() == editor.rois().size() ? frame->rois[*index].result : std::nullopt;
    return mean ? text + ", mean " + number_text(*mean, 4) : text;
}

QWidget* roi_tool_row(const std::vector<QAction*>& tools) {
    QWidget* row = side_by_side({});
    for (QAction* tool : tools) {
        auto* button = new QToolButton;
        button->setDefaultAction(tool);
        button->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
        button->setIconSize({20, 20});
        button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        row->layout()->addWidget(button);
    }
    return row;
}

}  // namespace

QWidget* button_for(QAction* action, const QString& text) {
    QPushButton* button = make_button(text, {}, [action] { action->trigger(); });
    button->setToolTip(action->toolTip());
    button->setEnabled(action->isEnabled());
    QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    return button;
}

void install_roi_list(Workspace& workspace, RoiEditor& editor, const RoiActions& actions) {
    auto* panel = new QWidget;
    auto* list = new RoiList(editor);
    QLabel* facts = make_note();
    facts->setObjectName("roi facts");
    QFormLayout* form = add_section(panel, "Regions of interest");
    form->addRow(roi_tool_row(actions.tools));
    add_row(form, {}, list,
            "Double-click a name to change it. Untick an ROI to leave its trace off the plot and the figure; "
            "tables still have it");
    form->addRow(facts);
    form->addRow(side_by_side({button_for(actions.rename, "Rename"), button_for(actions.remove, "Delete")}));
    form->addRow(button_for(actions.background, "Use as background"));
    form = add_section(panel, "Files");
    form->addRow(
        side_by_side({button_for(actions.load, "Load ROIs…"), button_for(actions.save, "Save ROIs…")}));
    form->addRow(button_for(actions.export_traces, "Export traces…"));
    workspace.add_to_tab(SideTab::rois, panel);

    QObject::connect(&editor.model(), &LiveModel::refreshed, facts, [facts, &editor] {
        if (facts->isVisible()) facts->setText(roi_facts(editor));
    });
    QObject::connect(actions.rename, &QAction::triggered, list, [&workspace, list] {
        workspace.show_tab(SideTab::rois);
        list->editItem(list->currentItem());
    });
}

}  // namespace ringscope::ui
