#include "ui/shell/export_actions.h"

#include <QBuffer>
#include <QImage>
#include <QLabel>
#include <QMenu>
#include <QPushButton>

#include <atomic>

#include "core/base/error.h"
#include "core/base/whole_file.h"
#include "core/experiment/run_file.h"
#include "core/experiment/saving.h"
#include "core/files/tiff_writer.h"
#include "core/settings/merged_channels.h"
#include "core/settings/per_channel.h"
#include "ui/panels/histogram_view.h"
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

    void start(const ExportRequest& exports) {
        const auto& source = model_.status().source;
        if (!source) return;
        if (running())
            return model_.notify(Notice::Level::error, "Another export is running. Wait for it, or stop it.");
        std::error_code ignored;
        const bool has_an_end =
            source->frames || std::filesystem::exists(model_.settings().source.location, ignored);
        if (!source->live && has_an_end) {
            start_on_whole_file(exports);
        } else {
            start_live(exports);
        }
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

    void start_on_whole_file(const ExportRequest& exports) {
        Settings settings = model_.settings();
        settings.transfer.output = Strategy::automatic;  // There is no view to share a buffer with.
        settings.display.zoom_histogram = false;
        for (int channel = 0; channel < merged_channels(settings); ++channel) {
            const std::optional<Range> shown = display_range(model_, channel);
            if (display_of(settings, channel).range_mode == RangeMode::automatic && shown &&
                shown->lo < shown->hi)
                set_range_of(settings, channel, {RangeMode::fixed, *shown});
        }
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
        const double aspect = model.status().source.value_or(SourceInfo{}).pixel_aspect;
        const auto path =
            true_values
                ? workspace.ask_save_path("Save a snapshot", "True values (*.tif *.tiff)", frame + ".tif")
                : workspace.ask_save_path("Save a picture", "Pictures (*.png)", frame + ".png");
        if (!path) return;
        model.run_in_background(
            [taken, true_values, pixel_size_um, aspect, path = *path] {
                if (true_values)
                    return save_tiff(path, channels_in(taken->values.view(), taken->measurements),
                                     pixel_size_um, aspect);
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

}  // namespace

void install_export_actions(Workspace& workspace) {
    LiveModel& model = workspace.model();
    add_snapshot_actions(workspace);
    QMenu* menu = workspace.menu(Menu::exports);
    auto* run = new ExportRun(workspace);
    for (const ExportKind& kind : export_table()) {
        if (kind.menu.title == nullptr) continue;
        const QString tooltip =
            QString(kind.menu.tooltip) + ": every frame of a file, or from a camera until you stop it";
        QAction* action = add_action(menu, kind.menu.title, {}, tooltip, [&workspace, run, &kind] {
            const auto path = workspace.ask_save_path("Export", kind.menu.filter, kind.menu.ending);
            if (path) run->start({{{kind.name, *path}}, true});
        });
        keep_showing(model, action,
                     [&model, run, action] { action->setEnabled(model.status().source && !run->running()); });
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
