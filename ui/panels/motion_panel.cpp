#include "ui/panels/motion_panel.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QPushButton>
#include <QSpinBox>

#include "core/settings/motion_settings.h"
#include "ui/widgets/form.h"
#include "ui/widgets/setting_controls.h"

namespace ringscope::ui {
namespace {

constexpr const char* motion_switch_help =
    "Move each frame back, so that cells stay under their ROIs when the sample moves. The recording stays "
    "raw";

bool is_motion_on(const LiveModel& model) {
    return model.settings().process.motion.model != MotionModel::none;
}

void switch_motion(Settings& settings, bool on) {
    settings.process.motion.model = on ? MotionModel::rigid : MotionModel::none;
}

MotionTemplate template_in_use(const LiveModel& model) {
    return model.settings().process.motion.match_to.value_or(MotionTemplate{});
}

std::vector<ListEntry> template_entries(Workspace& workspace) {
    LiveModel& model = workspace.model();
    const std::string file = template_in_use(model).file;
    const auto use = [&model](const std::optional<MotionTemplate>& chosen) {
        model.edit([&](Settings& settings) { settings.process.motion.match_to = chosen; });
    };
    std::vector<ListEntry> entries{{"Mean of first frames",
                                    [use, has_file = !file.empty()] {
                                        if (has_file) use(std::nullopt);
                                    },
                                    file.empty(), "Each is moved onto those before it, and then added"}};
    if (!file.empty()) entries.push_back({file_title(file), {}, true, to_qt(file)});
    entries.push_back({"An image file…", [&workspace, use] {
                           const auto path = workspace.ask_open_path(
                               "Load a template", "Images and stacks (*.tif *.tiff *.stk *.png)");
                           if (path) use(MotionTemplate{.file = *path});
                       }});
    return entries;
}

QWidget* template_frames_field(LiveModel& model) {
    QSpinBox* count = count_field(
        model, 1, max_history_frames, [&model] { return template_in_use(model).first_frames; },
        [](Settings& settings, int frames) { settings.process.motion.match_to = MotionTemplate{frames}; });
    count->setToolTip(plain_tooltip("How many frames make the template. Dim movies need more"));
    count->setSuffix(" frames");
    count->setAccessibleName("Template frames");
    QPushButton* retake = make_button(
        "Retake",
        "For a camera: make the template and the baseline anew, as after moving the stage or the focus",
        [&model] { model.stream().player().retake_template(); });
    keep_showing(model, retake, [&model, retake] {
        retake->setEnabled(model.status().source && model.status().source->live);
    });
    return side_by_side({count, retake});
}

void add_motion_action(Workspace& workspace) {
    LiveModel& model = workspace.model();
    QAction* action =
        add_action(workspace.menu(Menu::process), "Correct m&otion", {}, motion_switch_help, [&model] {
            const bool on = !is_motion_on(model);
            model.edit([on](Settings& settings) { switch_motion(settings, on); });
        });
    action->setCheckable(true);
    keep_showing(model, action, [&model, action] { action->setChecked(is_motion_on(model)); });
}

}  // namespace

void install_motion_panel(Workspace& workspace) {
    LiveModel& model = workspace.model();
    auto* panel = new QWidget;
    QFormLayout* form = add_section(panel, {});
    add_row(form, {},
            switch_field(
                model, "Correct motion", [&model] { return is_motion_on(model); }, switch_motion),
            motion_switch_help);
    QSpinBox* limit = count_field(
        model, 1, longest_max_shift_px,
        [&model] { return model.settings().process.motion.max_shift_px.value_or(usual_max_shift_px); },
        [](Settings& settings, int pixels) { settings.process.motion.max_shift_px = pixels; });
    limit->setSuffix(" pixels");
    add_row(form, "Max shift", limit, "How far a frame may be moved along each axis, before binning");
    QComboBox* kind = list_field(model, [&workspace] { return template_entries(workspace); });
    add_row(form, "Template", kind, "The image that frames are moved onto");
    QWidget* frames = template_frames_field(model);
    add_row(form, "Made of", frames, "The frames that make the template");
    keep_showing(model, form, [&model, form, limit, kind, frames] {
        show_row(form, limit, is_motion_on(model));
        show_row(form, kind, is_motion_on(model));
        show_row(form, frames, is_motion_on(model) && template_in_use(model).file.empty());
    });
    workspace.add_to_tab(SideTab::process, panel);
    add_motion_action(workspace);
}

}  // namespace ringscope::ui
