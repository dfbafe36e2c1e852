#include <QActionGroup>
#include <QComboBox>
#include <QFormLayout>
#include <QMenu>

#include "ui/cells/projection_view.h"
#include "ui/rois/roi_panels.h"
#include "ui/widgets/form.h"
#include "ui/widgets/setting_controls.h"

namespace ringscope::ui {
namespace {

struct ProjectionChoice {
    std::optional<ProjectionKind> kind;
    const char* tooltip;

    QString title() const { return kind ? title_of(*kind) : "The frame"; }
};

constexpr auto projection_choices = std::to_array<ProjectionChoice>({
    {std::nullopt, "Each frame as it comes"},
    {ProjectionKind::input_mean,
     "The tissue itself, corrected but before the operation. The best to draw ROIs on"},
    {ProjectionKind::mean, "Each pixel's mean result"},
    {ProjectionKind::max, "Each pixel's highest result, which shows what lit up even once"},
    {ProjectionKind::std, "How much each pixel's result varies"},
    {ProjectionKind::correlation,
     "How closely each pixel follows its eight neighbours. Active cells stand out"},
});

class ProjectionLayer final : public ImageLayer {
public:
    explicit ProjectionLayer(const ProjectionView& view) : view_(view) {}

    void paint(QPainter& painter, const ViewMapping& view) override { view_.paint(painter, view); }
    std::optional<Cover> cover() const override { return view_.cover(); }

private:
    const ProjectionView& view_;
};

QMenu* add_projection_menu(Workspace& workspace, ProjectionView& view) {
    QMenu* menu = workspace.menu(Menu::view)->addMenu("Pro&jection");
    auto* group = new QActionGroup(menu);
    for (const ProjectionChoice& choice : projection_choices) {
        QAction* action = add_action(menu, choice.title(), {}, choice.tooltip,
                                     [&view, &choice] { view.show(choice.kind); });
        action->setCheckable(true);
        group->addAction(action);
        keep_showing(workspace.model(), action,
                     [&view, &choice, action] { action->setChecked(view.kind() == choice.kind); });
    }
    menu->addSeparator();
    return menu;
}

}  // namespace

void install_projection_view(Workspace& workspace) {
    LiveModel& model = workspace.model();
    ProjectionView& view = *new ProjectionView(workspace);
    workspace.add_layer(std::make_shared<ProjectionLayer>(view));

    QMenu* menu = add_projection_menu(workspace, view);
    QAction* restart =
        add_action(menu, "&Restart the projection", {},
                   "Forget the frames so far, as after moving the sample", [&view] { view.restart(); });
    QAction* save =
        add_action(menu, "Save the pro&jection…", {},
                   "Save the true values of the projection on screen as a TIFF", [&view] { view.save(); });
    workspace.menu(Menu::exports)->addAction(save);

    auto* panel = new QWidget;
    QFormLayout* form = add_section(panel, "Projection");
    QComboBox* list = list_field(model, [&view] {
        std::vector<ListEntry> entries;
        entries.reserve(projection_choices.size());
        for (const ProjectionChoice& choice : projection_choices) {
            entries.push_back({choice.title(), [&view, &choice] { view.show(choice.kind); },
                               view.kind() == choice.kind, choice.tooltip});
        }
        return entries;
    });
    add_row(
        form, "Show", list,
        "One image of many frames, to draw ROIs on: of the whole file, or live, of the frames from now on");
    QWidget* buttons = side_by_side({button_for(restart, "Restart"), button_for(save, "Save projection…")});
    form->addRow(buttons);
    workspace.add_to_tab(SideTab::rois, panel);
    keep_showing(model, panel, [&view, form, buttons, restart, save] {
        show_row(form, buttons, view.kind().has_value());
        restart->setEnabled(view.kind() && !view.maps().is_whole_file());
        save->setEnabled(view.has_picture());
    });
}

}  // namespace ringscope::ui
