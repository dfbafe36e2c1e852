#include <QGridLayout>
#include <QMenu>
#include <QPushButton>

#include "core/settings/presets.h"
#include "ui/panels/panels.h"
#include "ui/shell/file_dialogs.h"
#include "ui/shell/open_files.h"
#include "ui/widgets/form.h"

namespace ringscope::ui {
namespace {

constexpr const char* preset_file_filter = "Presets (*.json)";

void save_own_preset(Workspace& workspace) {
    LiveModel& model = workspace.model();
    if (!model.attempt([] { std::filesystem::create_directories(presets_folder()); })) return;
    const auto path = run_save_dialog(workspace.window(), "Save a preset", preset_file_filter,
                                      presets_folder() / "My preset.json");
    if (!path) return;
    Settings settings = model.settings();
    settings.display.zoom_histogram = false;  // In `process`, it would move the bins from row to row.
    model.run_in_background(
        [path = *path, settings] { save_preset(path, settings); },
        [&model, path = *path] { model.notify(Notice::Level::info, "Saved " + to_qt(path.string())); });
}

void fill_own_presets(Workspace& workspace, QMenu* menu) {
    LiveModel& model = workspace.model();
    menu->clear();
    model.attempt([&] {
        for (const std::filesystem::path& path : user_preset_files()) {
            add_action(menu, to_qt(path.stem().string()).replace('&', "&&"), {}, to_qt(path.string()),
                       [&model, path] { apply_preset_file(model, path); });
        }
    });
    menu->addSeparator();
    add_action(menu, "&Save these settings…", {},
               "Keep the processing, the display and the ROIs under a name, also for the command line",
               [&workspace] { save_own_preset(workspace); });
    add_action(menu, "&Load a preset file…", {}, "Use a preset that lies elsewhere, such as a colleague's",
               [&workspace, &model] {
                   const auto path = workspace.ask_open_path("Load a preset", preset_file_filter);
                   if (path) apply_preset_file(model, *path);
               });
}

}  // namespace

void install_preset_panel(Workspace& workspace) {
    LiveModel& model = workspace.model();
    QMenu* menu = workspace.menu(Menu::process);
    auto* panel = new QWidget;
    auto* grid = new QGridLayout(panel);
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setSpacing(5);
    int place = 0;
    for (const Preset& preset : ready_presets()) {
        const auto apply = [&model, &preset] {
            model.edit([&](Settings& settings) { settings = with_preset(settings, preset); });
        };
        add_action(menu, to_qt(preset.title), {}, to_qt(preset.description), apply);
        grid->addWidget(make_button(to_qt(preset.title), to_qt(preset.description), apply), place / 2,
                        place % 2);
        ++place;
    }

    QMenu* own = menu->addMenu("&My presets");
    QObject::connect(own, &QMenu::aboutToShow, own, [&workspace, own] { fill_own_presets(workspace, own); });
    menu->addSeparator();
    auto* button = new QPushButton("My presets");
    button->setToolTip(plain_tooltip("Save these settings under a name, or bring saved ones back"));
    button->setMenu(own);
    grid->addWidget(button, (place + 1) / 2, 0, 1, 2);
    grid->setColumnStretch(0, 1);
    grid->setColumnStretch(1, 1);
    workspace.add_to_tab(SideTab::process, panel);
}

}  // namespace ringscope::ui
