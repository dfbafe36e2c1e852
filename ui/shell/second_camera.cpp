#include "ui/shell/second_camera.h"

#include <QInputDialog>
#include <QLabel>
#include <QMenu>
#include <QPointer>
#include <QSplitter>

#include "core/files/stack_files.h"
#include "core/replay/in_step.h"
#include "core/sources/cameras/camera_list.h"
#include "ui/widgets/form.h"

namespace ringscope::ui {
namespace {

class SecondCameraControl : public QObject {
public:
    SecondCameraControl(Workspace& workspace, QSplitter& views, WindowOptions options)
        : QObject(&views),
          workspace_(workspace),
          model_(workspace.model()),
          views_(views),
          options_(std::move(options)) {
        add_menu();
        connect(&model_, &LiveModel::second_camera_changed, this, &SecondCameraControl::replace_view);
        connect(&model_, &LiveModel::refreshed, this, &SecondCameraControl::refresh);
        connect(&model_, &LiveModel::frame_ready, this, &SecondCameraControl::keep_in_step,
                Qt::QueuedConnection);
        replace_view();
    }

private:
    using Locations = std::pair<std::string, std::string>;

    void add_menu() {
        QMenu* menu = workspace_.menu(Menu::file)->addMenu("Second &camera");
        menu->setToolTipsVisible(true);
        add_action(menu, "Open a &second camera…", {}, "Watch and record another camera beside this one",
                   [this] { choose_camera(); });
        close_ = add_action(menu, "&Close the second camera", {},
                            "Its recording ends, and the first camera's goes on",
                            [this] { model_.close_second_camera(); });
    }

    void choose_camera() {
        const auto found = std::make_shared<std::vector<CameraListing>>();
        model_.run_in_background([found] { *found = list_cameras(); },
                                 [self = QPointer(this), found] {
                                     if (self) self->ask_among(*found);
                                 });
    }

    void ask_among(const std::vector<CameraListing>& cameras) {
        QMap<QString, std::string> locations;
        for (const CameraListing& camera : cameras) {
            if (camera.location != model_.settings().source.location)
                locations[to_qt(camera.name + " (" + camera.location + ")")] = camera.location;
        }
        auto* dialog = new QInputDialog(workspace_.window());
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setWindowTitle("Second camera");
        dialog->setLabelText("Choose a camera, or type a stream's address or a file's path:");
        dialog->setComboBoxItems(locations.keys() << "demo");
        dialog->setComboBoxEditable(true);
        connect(dialog, &QInputDialog::textValueSelected, this, [this, locations](const QString& text) {
            if (!text.trimmed().isEmpty()) open(locations.value(text, text.trimmed().toStdString()));
        });
        dialog->open();
    }

    void open(const std::string& location) {
        LiveModel& second = model_.add_second_camera();
        second.open({.location = location});
        second.edit([](Settings& settings) { settings.display.zoom_histogram = true; });
    }

    void replace_view() {
        delete view_;
        compared_ = {};
        step_.reset();
        LiveModel* second = model_.second_camera();
        close_->setEnabled(second != nullptr);
        if (second == nullptr) return;
        view_ = new MainWindow(*second, options_);
        step_label_ = make_note({}, Tone::muted);
        step_label_->setWordWrap(false);
        view_->workspace().add_status_widget(step_label_);
        views_.addWidget(view_);
        views_.setSizes({QWIDGETSIZE_MAX / 2, QWIDGETSIZE_MAX / 2});
    }

    /// A recording that is opened as recorded brings its second camera along, unless one is open already.
    void refresh() {
        const Settings& settings = model_.settings();
        const std::string recording = settings.replay ? settings.source.location : std::string();
        if (std::exchange(recording_, recording) != recording) {
            if (second_location() == std::exchange(brought_along_, {})) model_.close_second_camera();
            if (!recording.empty()) bring_along(camera_recording_path(recording, 1));
        }
        const Locations now{settings.source.location, second_location()};
        if (std::exchange(compared_, now) != now) {
            step_.reset();
            if (!now.second.empty())
                compare(now, [this, now](const InStep& step) {
                    if (now == compared_) step_ = step;
                });
        }
        keep_in_step();
    }

    std::string second_location() const {
        const LiveModel* second = model_.second_camera();
        return second != nullptr ? second->settings().source.location : std::string();
    }

    void bring_along(const std::string& location) {
        compare({recording_, location}, [this, location, first = recording_](const InStep&) {
            if (first != recording_ || model_.second_camera() != nullptr) return;
            open(location);
            brought_along_ = location;
        });
    }

    /// Calls `use` later, if the two were recorded together.
    void compare(const Locations& both, const std::function<void(const InStep&)>& use) {
        const auto found = std::make_shared<std::optional<InStep>>();
        model_.run_in_background([found, both] { *found = InStep::of(both.first, both.second); },
                                 [self = QPointer(this), found, use] {
                                     if (self && *found) use(**found);
                                 });
    }

    void keep_in_step() {
        LiveModel* second = model_.second_camera();
        if (second == nullptr) return;
        if (!step_) return step_label_->clear();
        const std::int64_t shown = model_.measurements() ? model_.measurements()->stamp.number : 0;
        const std::int64_t frame = step_->second_frame(shown);
        step_label_->setText(step_->covers(shown) ? "In step" : "Not recorded at this moment");
        const auto& its_shown = second->measurements();
        if (!its_shown || its_shown->stamp.number != frame || second->status().state == RunState::running)
            second->stream().player().rest_on(frame);
    }

    Workspace& workspace_;
    LiveModel& model_;
    QSplitter& views_;
    WindowOptions options_;
    QAction* close_ = nullptr;
    QPointer<MainWindow> view_;
    QLabel* step_label_ = nullptr;  ///< In `view_`.
    Locations compared_;
    std::optional<InStep> step_;  ///< Of those two.
    std::string recording_;       ///< The first camera's location, while it plays as recorded.
    std::string brought_along_;   ///< The second camera's location, if it came with the first's recording.
};

}  // namespace

void install_second_camera(Workspace& workspace, QSplitter& views, const WindowOptions& options) {
    new SecondCameraControl(workspace, views, options);
}

}  // namespace ringscope::ui
