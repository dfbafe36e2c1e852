#include "ui/shell/open_files.h"

#include <QFileInfo>
#include <QInputDialog>
#include <QMenu>
#include <QPointer>
#include <QUrl>

#include "core/rois/roi_file.h"
#include "core/settings/option_table.h"
#include "core/settings/presets.h"
#include "core/sources/formats/format_table.h"
#include "ui/rois/roi_tools.h"
#include "ui/shell/file_dialogs.h"
#include "ui/widgets/form.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/setting_controls.h"

namespace ringscope::ui {
namespace {

constexpr const char* recent_sources_key = "source/recent";
constexpr qsizetype most_recent_sources = 10;

void note_as_recent(Workspace& workspace) {
    QString location = to_qt(workspace.model().settings().source.location);
    if (location == "demo" || location.startsWith("demo:") || !QUrl(location).password().isEmpty()) return;
    if (!location.contains(':') || !DatasetLocation::of(location.toStdString()).dataset.empty())
        location = QFileInfo(location).absoluteFilePath();
    QStringList recent = recent_sources(workspace);
    recent.removeAll(location);
    recent.prepend(location);
    workspace.remember(recent_sources_key, recent.mid(0, most_recent_sources));
}

void fill_recent_menu(Workspace& workspace, QMenu* menu) {
    menu->clear();
    for (const QString& location : recent_sources(workspace)) {
        add_action(menu, source_title(location).replace('&', "&&"), {}, location,
                   [&workspace, location] { open_by_kind(workspace, location); });
    }
    if (menu->isEmpty()) menu->addAction("Nothing yet")->setEnabled(false);
}

void ask_for_dataset(QWidget* window, LiveModel& model, const std::filesystem::path& file,
                     const std::vector<DatasetListing>& datasets) {
    QStringList titles;
    for (const DatasetListing& listing : datasets) titles << to_qt(listing.title);
    auto* dialog = new QInputDialog(window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Choose a dataset");
    dialog->setLabelText("The file holds several datasets. Which one do you want to play?");
    dialog->setOption(QInputDialog::UseListViewForComboBoxItems);
    dialog->setComboBoxItems(titles);
    QObject::connect(dialog, &QInputDialog::textValueSelected, &model, [=, &model](const QString& title) {
        const std::string& dataset = datasets.at(static_cast<std::size_t>(titles.indexOf(title))).dataset;
        model.open({.location = DatasetLocation{file, dataset}.text()});
    });
    dialog->open();
}

void open_hdf5_file(Workspace& workspace, const std::filesystem::path& file) {
    LiveModel& model = workspace.model();
    const auto datasets = std::make_shared<std::vector<DatasetListing>>();
    model.run_in_background([datasets, file] { *datasets = list_datasets(file); },
                            [&model, window = QPointer(workspace.window()), datasets, file] {
                                if (window.isNull()) return;
                                if (datasets->size() > 1)
                                    return ask_for_dataset(window, model, file, *datasets);
                                model.open({.location = file});
                            });
}

}  // namespace

void install_open_actions(Workspace& workspace) {
    QMenu* menu = workspace.menu(Menu::file);
    QAction* open = add_action(menu, "&Open…", QKeySequence::Open, "Open a TIFF stack, a video or an image",
                               [&workspace] { ask_and_open_file(workspace); });
    open->setIcon(icon(Icon::open));
    workspace.add_to_toolbar(ToolbarGroup::source, open);
    add_action(menu, "Open a &folder…", Qt::CTRL | Qt::SHIFT | Qt::Key_O,
               "Play a folder of images or videos in the order of their names",
               [&workspace] { ask_and_open_folder(workspace); });
    add_action(menu, "Open a s&tream…", {}, "Open a network stream or a GStreamer pipeline",
               [&workspace] { ask_and_open_stream(workspace); });
    add_action(menu, "Open the &demo", {}, "A simulated camera, for trying things out",
               [&workspace] { workspace.model().open({}); });
    QMenu* recent = menu->addMenu("Open &recent");
    QObject::connect(recent, &QMenu::aboutToShow, recent,
                     [&workspace, recent] { fill_recent_menu(workspace, recent); });
    QObject::connect(&workspace.model(), &LiveModel::source_opened, recent,
                     [&workspace] { note_as_recent(workspace); });
    menu->addSeparator();
}

void ask_and_open_file(Workspace& workspace) {
    const auto path = workspace.ask_open_path(
        "Open",
        "Stacks, videos and images (*.tif *.tiff *.btf *.tf8 *.stk *.lsm *.h5 *.hdf5 *.nwb *.mat "
        "*.npy *.dcm *.cine *.avi *.mp4 *.mov *.mkv *.webm *.png "
        "*.jpg *.jpeg *.bmp *.pgm)");
    if (path) open_by_kind(workspace, to_qt(path->string()));
}

void ask_and_open_folder(Workspace& workspace) {
    const auto path = run_folder_dialog(workspace.window(), "Open a folder of images or videos",
                                        workspace.remembered("files/folder").toString());
    if (path) workspace.model().open({.location = *path});
}

void ask_and_open_stream(Workspace& workspace) {
    const QString location =
        QInputDialog::getText(
            workspace.window(), "Open a stream",
            "An address such as rtsp://camera/live, gst: and a GStreamer pipeline,\n"
            "push: and a name for frames from Python, or mm: and a Micro-Manager configuration:")
            .trimmed();
    if (!location.isEmpty()) workspace.model().open({.location = location.toStdString()});
}

void open_by_kind(Workspace& workspace, const QString& location) {
    LiveModel& model = workspace.model();
    const QString ending = location.startsWith('/') ? QFileInfo(location).suffix().toLower() : QString();
    if (ending == "lut") {
        model.edit([&](Settings& settings) { option_named("lut").parse(location.toStdString(), settings); });
    } else if (ending == "roi" || ending == "zip") {
        load_roi_file(workspace, to_path(location));
    } else if (ending == "cfg") {
        model.open({.location = "mm:" + location.toStdString()});
    } else if (ending == "json") {
        apply_preset_file(model, to_path(location));
    } else if (QStringList{"h5", "hdf5", "nwb", "mat"}.contains(ending)) {
        open_hdf5_file(workspace, to_path(location));
    } else {
        model.open({.location = location.toStdString()});
    }
}

void apply_preset_file(LiveModel& model, const std::filesystem::path& path) {
    const auto preset = std::make_shared<Preset>();
    model.run_in_background(
        [preset, path] { *preset = load_preset(path); },
        [&model, preset] {
            model.edit([&](Settings& settings) {
                const bool zoomed = settings.display.zoom_histogram;  // The window's own choice.
                settings = with_preset(settings, *preset);
                settings.display.zoom_histogram = zoomed;
            });
            if (const std::string text = left_out_rois_notice(preset->left_out_rois); !text.empty())
                model.notify(Notice::Level::warning, to_qt(text));
        });
}

QStringList recent_sources(const Workspace& workspace) {
    return workspace.remembered(recent_sources_key).toStringList();
}

QString source_title(const QString& location) {
    if (location.startsWith("gst:")) return location.left(60);
    if (location.contains("://")) return QUrl(location).toDisplayString();
    return file_title(location.toStdString());
}

}  // namespace ringscope::ui
