#include "ui/shell/export_actions.h"

#include <QBuffer>
#include <QImage>
#include <QLabel>
#include <QMenu>
#include <QPushButton>

#include <atomic>

#include "core/base/error.h"
#include "core/base/whole_file.h"
#include "core/experiment/live_figure.h"
#include "core/experiment/run_file.h"
#include "core/experiment/saving.h"
#include "core/figure/frame_annotator.h"
#include "core/files/tiff_writer.h"
#include "core/replay/replay.h"
#include "core/settings/merged_channels.h"
#include "core/settings/per_channel.h"
#include "ui/panels/histogram_view.h"
#include "ui/rois/roi_editor.h"
#include "ui/view/remarks.h"
#include "ui/widgets/form.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/setting_controls.h"

namespace ringscope::ui {
namespace {

/// Runs one export at a time. A file goes through a stream of its own, whole and at full speed, while the
/// view stays free. A live source is exported from now until the user stops it.
class ExportRun : public QObject {
public:
    explicit ExportRun(Workspace& workspace) : QObject(workspace.window()), model_(workspace.model()) {
        workspace.add_status_widget(status_);
        status_->hide();
        connect(&model_, &LiveModel::refreshed, this, &ExportRun::refresh);
        connect(&model_, &LiveModel::noticed, this, [this](const Notice& notice) {
            if (live_ && notice.level == Notice::Level::error) live_->answered = true;
        });
    }

    ~ExportRun() override {
        if (whole_file_) whole_file_->cancelled = true;
    }

    /// The stream's own exports may have been started from the command line.
    bool running() const { return whole_file_ || live_ || model_.status().exporting; }

    bool is_on_file() const {
        const auto& source = model_.status().source;
        std::error_code ignored;
        return source && !source->live &&
               (source->frames || std::filesystem::exists(model_.settings().source.location, ignored));
    }

    void start(const ExportRequest& exports) {
        if (!model_.status().source || !may_start()) return;
        is_on_file() ? start_on_whole_file(exports, with_contrast_on_screen()) : start_live(exports);
        refresh();
    }

    /// A live source's figure is of what has been seen, so there is nothing to stop. A projection takes its
    /// own contrast, since it has far less noise than a frame.
    void start_figure(const std::filesystem::path& path, std::vector<int> rois) {
        if (!is_on_file()) return save_live_figure(model_.stream(), path, std::move(rois));
        if (!may_start()) return;
        Settings settings = model_.settings();
        settings.pictures.figure_rois = std::move(rois);
        start_on_whole_file({{{"figure", path}}, true}, std::move(settings));
        refresh();
    }

    void stop() {
        // The export of a file counts as running until its files are complete.
        if (whole_file_) whole_file_->cancelled = true;
        model_.stream().finish_exports();
        if (live_) {
            model_.edit(
                [&](Settings& settings) { settings.display.zoom_histogram = live_->zoomed_histogram; });
            live_.reset();
        }
    }

private:
    struct WholeFile {
        std::atomic<bool> cancelled = false;
        std::atomic<bool> over = false;
        std::atomic<int> percent = 0;
    };
    struct Live {
        bool zoomed_histogram = false;
        bool answered = false;  ///< The stream has started the export, or has said why not.
    };

    bool may_start() {
        if (!running()) return true;
        model_.notify(Notice::Level::error, "Another export is running. Wait for it, or stop it.");
        return false;
    }

    Settings with_contrast_on_screen() const {
        Settings settings = model_.settings();
        for (int channel = 0; channel < merged_channels(settings); ++channel) {
            const std::optional<Range> shown = display_range(model_, channel);
            if (display_of(settings, channel).range_mode == RangeMode::automatic && shown &&
                shown->lo < shown->hi)
                set_range_of(settings, channel, {RangeMode::fixed, *shown});
        }
        return settings;
    }

    void start_on_whole_file(ExportRequest exports, Settings settings) {
        settings.transfer.output = Strategy::automatic;  // There is no view to share a buffer with.
        settings.display.zoom_histogram = false;
        exports.markers = model_.status().markers;
        whole_file_ = std::make_shared<WholeFile>();
        const auto follow = [&model = model_, run = whole_file_](const StreamStatus& status,
                                                                 const std::vector<Notice>& notices) {
            for (const Notice& notice : notices) model.post([&model, notice] { emit model.noticed(notice); });
            const std::int64_t frames = status.source ? status.source->frames.value_or(0) : 0;
            if (frames > 0) run->percent = static_cast<int>(100 * status.frames_processed / frames);
            return !run->cancelled;
        };
        model_.run_in_background(
            [settings, exports, follow, run = whole_file_, setup = model_.stream().setup()] {
                run_file({settings, exports}, setup, follow);
                run->over = true;
            });
    }

    void start_live(const ExportRequest& exports) {
        live_ = Live{model_.settings().display.zoom_histogram};
        // Rows whose bins moved with the data could not be compared.
        if (exports.paths.contains("histogram"))
            model_.edit([](Settings& settings) { settings.display.zoom_histogram = false; });
        model_.stream().start_exports(exports);
    }

    void refresh() {
        if (live_ && model_.status().exporting) live_->answered = true;
        if (live_ && live_->answered && !model_.status().exporting) stop();
        if (whole_file_ && whole_file_->over) whole_file_.reset();
        const int percent = whole_file_ ? whole_file_->percent.load() : 0;
        progress_->setText(percent > 0 ? QString("Exporting %1%").arg(percent) : "Exporting");
        status_->setVisible(running());
    }

    LiveModel& model_;
    std::shared_ptr<WholeFile> whole_file_;
    std::optional<Live> live_;
    QLabel* progress_ = new QLabel;
    QWidget* status_ =
        side_by_side({progress_, make_button("Stop export", "End the export here. What was written stays",
                                             [this] { stop(); })});
};

void save_png(const std::filesystem::path& path, const Image& rgb) {
    const QImage image(rgb.view().samples<uchar>().data(), rgb.format.size.width, rgb.format.size.height,
                       static_cast<qsizetype>(rgb.format.row_bytes()), QImage::Format_RGB888);
    QBuffer encoded;
    if (!image.save(&encoded, "PNG")) throw Error("Cannot make a PNG of this frame. Save it as a TIFF.");
    replace_whole_file(path, {encoded.data().data(), static_cast<std::size_t>(encoded.size())});
}

/// The frame is taken at the click, not once a name has been typed.
void take_snapshot(Workspace& workspace, bool true_values) {
    LiveModel& model = workspace.model();
    const auto ask_and_save = [&workspace, &model, true_values](const std::shared_ptr<Snapshot>& taken) {
        const QString frame = QString("_frame%1").arg(taken->measurements.stamp.number);
        const auto pixel_size_um = result_pixel_size_um(model.status());
        const SourceInfo source = model.status().source.value_or(SourceInfo{});
        const double aspect = source.pixel_aspect;
        const Settings settings = model.settings();
        const auto path =
            true_values
                ? workspace.ask_save_path("Save a snapshot", "True values (*.tif *.tiff)", frame + ".tif")
                : workspace.ask_save_path("Save a picture", "Pictures (*.png)", frame + ".png");
        if (!path) return;
        model.run_in_background(
            [taken, true_values, pixel_size_um, aspect, fps = source.fps, settings, path = *path] {
                if (true_values)
                    return save_tiff(path, channels_in(taken->values.view(), taken->measurements),
                                     pixel_size_um, aspect);
                FrameAnnotator(settings, pixel_size_um, fps).draw(taken->rendered, taken->measurements);
                save_png(path, taken->rendered);
            },
            [&model, path = *path] { model.notify(Notice::Level::info, "Saved " + to_qt(path.string())); });
    };
    model.stream().snapshot([&model, ask_and_save](Snapshot snapshot) {
        model.post(
            [ask_and_save, taken = std::make_shared<Snapshot>(std::move(snapshot))] { ask_and_save(taken); });
    });
}

void add_snapshot_actions(Workspace& workspace) {
    QMenu* menu = workspace.menu(Menu::file);
    QAction* values = add_action(menu, "&Snapshot with true values…", QKeySequence::Save,
                                 "Save this frame's measured values as a TIFF, for ImageJ",
                                 [&workspace] { take_snapshot(workspace, true); });
    QAction* picture = add_action(menu, "Snapshot as a &picture…", Qt::CTRL | Qt::SHIFT | Qt::Key_S,
                                  "Save this frame in its colours as a PNG, for a slide",
                                  [&workspace] { take_snapshot(workspace, false); });
    values->setIcon(icon(Icon::snapshot));
    workspace.add_to_toolbar(ToolbarGroup::record, values);
    keep_showing(workspace.model(), menu, [&model = workspace.model(), values, picture] {
        for (QAction* action : {values, picture}) action->setEnabled(model.measurements().has_value());
    });
}

/// As PictureSettings::figure_rois has them.
std::vector<int> numbers_of_ticked_rois(Workspace& workspace) {
    const auto* editor = workspace.window()->findChild<RoiEditor*>({}, Qt::FindDirectChildrenOnly);
    const std::vector<Roi> rois = traced_rois(workspace.model().settings());
    std::vector<int> numbers;
    for (std::size_t i = 0; i < rois.size(); ++i) {
        if (editor->plotted(rois[i])) numbers.push_back(static_cast<int>(i) + 1);
    }
    if (numbers.size() < rois.size()) return numbers;
    numbers = workspace.model().settings().pictures.figure_rois;
    std::erase_if(numbers, [&](int number) { return number > std::ssize(rois); });
    return numbers;
}

void add_figure_action(Workspace& workspace, ExportRun& run) {
    const auto ask_and_save = [&workspace, &run] {
        const auto path = workspace.ask_save_path("Export figure", "Vector figures (*.pdf);;Pictures (*.png)",
                                                  "_figure.pdf");
        if (path) run.start_figure(*path, numbers_of_ticked_rois(workspace));
    };
    QAction* action =
        add_action(workspace.menu(Menu::file), "Export fi&gure…", {},
                   "Save the mean image with its ROIs beside their traces, as a PDF or a PNG", ask_and_save);
    keep_showing(workspace.model(), action, [&model = workspace.model(), action] {
        action->setEnabled(model.status().recipe.has_value());
    });
}

}  // namespace

void install_export_actions(Workspace& workspace) {
    LiveModel& model = workspace.model();
    add_snapshot_actions(workspace);
    QMenu* menu = workspace.menu(Menu::exports);
    auto* run = new ExportRun(workspace);
    add_figure_action(workspace, *run);
    for (const ExportKind& kind : export_table()) {
        if (kind.menu.title == nullptr) continue;
        const QString tooltip =
            QString(kind.menu.tooltip) + ": every frame of a file, or from a camera until you stop it";
        QAction* action = add_action(menu, kind.menu.title, {}, tooltip, [&workspace, run, &kind] {
            const auto path = workspace.ask_save_path("Export", kind.menu.filter, kind.menu.ending);
            if (path) run->start({{{kind.name, *path}}, true});
        });
        keep_showing(model, action, [&model, &kind, run, action] {
            const bool applies = kind.applies == nullptr || kind.applies(model.settings());
            action->setEnabled(applies && model.status().source && !run->running());
        });
    }
    QAction* stop = add_action(menu, "Stop the e&xport", {}, "End the export here. What was written stays",
                               [run] { run->stop(); });
    keep_showing(model, stop, [run, stop] { stop->setEnabled(run->running()); });
    menu->addSeparator();
    add_action(
        menu, "Timing &log…", Qt::CTRL | Qt::Key_E,
        "Where each frame's time went since the source was opened, as a table or as a trace for Perfetto",
        [&workspace, &model] {
            const auto path = workspace.ask_save_path(
                "Export the timing log", "Tables (*.csv);;Traces for Perfetto (*.json)", "_timing.csv");
            if (path) save_timing_log(model.stream(), *path, true);
        });
}

}  // namespace ringscope::ui
