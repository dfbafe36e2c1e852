#include "ui/recording/recording_panel.h"

#include <QApplication>
#include <QDateTime>
#include <QDir>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

#include "ui/recording/recording_badge.h"
#include "ui/recording/recording_form.h"
#include "ui/recording/recording_words.h"
#include "ui/shell/file_dialogs.h"
#include "ui/theme.h"
#include "ui/workspace.h"

namespace ringscope::ui {
namespace {

QIcon record_button_icon(bool recording) {
    return painted_icon([recording](QPainter& painter) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(theme().error);
        if (recording) {
            painter.drawRoundedRect(QRectF(6, 6, 12, 12), 2, 2);
        } else {
            painter.drawEllipse(QPointF(12, 12), 7, 7);
        }
    });
}

/// A field with the focus would swallow the marker key. Leaving it also commits what was typed.
void leave_text_field() {
    QWidget* focus = QApplication::focusWidget();
    if (qobject_cast<QLineEdit*>(focus) || qobject_cast<QAbstractSpinBox*>(focus)) focus->clearFocus();
}

/// Turns the form and the actions into the experiment's commands.
class RecordingControl : public QObject {
public:
    RecordingControl(Workspace& workspace, RecordingForm* form)
        : QObject(form), workspace_(workspace), model_(workspace.model()), form_(*form) {
        add_actions();
        connect_form();
        workspace.add_layer(badge_);
        connect(&model_, &LiveModel::refreshed, this, &RecordingControl::refresh);
        refresh();
    }

private:
    void add_actions() {
        QMenu* menu = workspace_.menu(Menu::record);
        record_ = add_action(menu, "&Record", Qt::CTRL | Qt::Key_R, "Start or stop saving the raw frames",
                             [this] { toggle(); });
        record_->setObjectName("record_action");
        record_->setIcon(record_button_icon(false));
        mark_ = add_action(menu, "Add &marker", Qt::Key_M,
                           "Note this moment on the traces and in the recording", [this] { mark(); });
        for (QAction* action : {record_, mark_}) action->setAutoRepeat(false);
        add_action(menu, "Choose &folder…", {}, "Choose where recordings go", [this] { choose_folder(); });
        workspace_.add_to_toolbar(ToolbarGroup::record, record_);
        for (QObject* holder : record_->associatedObjects()) {
            if (auto* button = qobject_cast<QToolButton*>(holder))
                button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        }
    }

    /// A limit and a time-lapse are not remembered: forgotten, they would cost the next experiment its
    /// frames.
    void connect_form() {
        form_.show_folder(folder_);
        form_.name->setText(workspace_.remembered("recording/name").toString());
        connect(form_.name, &QLineEdit::editingFinished, this,
                [this] { workspace_.remember("recording/name", form_.name->text()); });
        connect(form_.pre_trigger, &QDoubleSpinBox::valueChanged, this, [this](double seconds) {
            workspace_.remember("recording/pre_trigger_s", seconds);
            model_.experiment().set_pre_trigger(Seconds(seconds));
        });
        form_.pre_trigger->setValue(workspace_.remembered("recording/pre_trigger_s").toDouble());
        connect(form_.record, &QPushButton::clicked, this, &RecordingControl::toggle);
        connect(form_.folder, &QPushButton::clicked, this, &RecordingControl::choose_folder);
        connect(form_.dismiss, &QPushButton::clicked, this,
                [this] { badge_->dismiss(model_.status().recording); });
        connect(form_.mark, &QPushButton::clicked, this, &RecordingControl::mark);
        connect(form_.marker_label, &QLineEdit::returnPressed, this, leave_text_field);
    }

    void choose_folder() {
        const auto chosen = run_folder_dialog(workspace_.window(), "Folder for recordings",
                                              folder_.isEmpty() ? QDir::homePath() : folder_);
        if (!chosen) return;
        folder_ = to_qt(chosen->string());
        workspace_.remember("recording/folder", folder_);
        form_.show_folder(folder_);
    }

    std::filesystem::path next_path() {
        const QString name = form_.name->text().trimmed();
        const QString moment = QDateTime::currentDateTime().toString("yyyy-MM-dd_HH-mm-ss");
        starts_in_moment_ = std::exchange(last_moment_, moment) == moment ? starts_in_moment_ + 1 : 0;
        const QString repeat = starts_in_moment_ > 0 ? QString("_%1").arg(starts_in_moment_ + 1) : QString();
        return to_path(folder_) /
               to_path((name.isEmpty() ? "recording" : name) + '_' + moment + repeat + ".tif");
    }

    void toggle() {
        if (recording_) {
            model_.experiment().stop_recording();
            awaited_.reset();
            return show(false);
        }
        leave_text_field();
        if (folder_.isEmpty()) choose_folder();
        if (folder_.isEmpty()) return;
        RecordingOptions options = form_.options();
        options.path = next_path();
        model_.experiment().start_recording(options);
        awaited_ = options.path;
        show(true);
    }

    void mark() {
        const QString label = form_.marker_label->text().trimmed();
        // The status can be a tenth of a second old, so it alone would give two quick markers one number.
        markers_added_ = std::max(markers_added_, model_.status().markers.size()) + 1;
        model_.experiment().add_marker(label.isEmpty() ? std::to_string(markers_added_)
                                                       : label.toStdString());
    }

    void refresh() {
        const StreamStatus& status = model_.status();
        if (status.recording.path == awaited_) awaited_.reset();
        if (std::exchange(generation_, status.generation) != status.generation) markers_added_ = 0;
        const bool second_records = model_.second_camera() != nullptr && model_.experiment().is_recording();
        show(awaited_ || status.recording.state == RecordingStatus::State::recording || second_records);
        show_last_marker(status.markers);
        if (badge_->show(status.recording)) workspace_.repaint_layers();
        form_.dismiss->setVisible(badge_->shows_failure());

        if (!status.recording.failure.empty() &&
            std::exchange(failed_, status.recording.path) != status.recording.path) {
            workspace_.show_tab(SideTab::record);
            QApplication::alert(workspace_.window());
            QApplication::beep();
        }
    }

    void show(bool recording) {
        const StreamStatus& status = model_.status();
        if (std::exchange(recording_, recording) != recording) {
            record_->setText(recording ? "Stop &recording" : "&Record");
            record_->setIconText(recording ? "Stop" : "Record");
            record_->setIcon(record_button_icon(recording));
        }
        record_->setEnabled(recording || status.source);
        form_.record->setEnabled(record_->isEnabled());
        mark_->setEnabled(status.source.has_value());
        form_.mark->setEnabled(mark_->isEnabled());
        form_.show_status(status.recording, recording, !status.source || status.source->live);
    }

    void show_last_marker(const std::vector<Marker>& markers) {
        form_.last_marker->setVisible(!markers.empty());
        if (markers.empty()) return;
        const Marker& last = markers.back();
        const QString when = last.time ? QString::number(last.time->count(), 'f', 1) + " s"
                                       : "frame " + QString::number(last.frame);
        form_.last_marker->setText(QString("Last marker: “%1” at %2").arg(to_qt(last.label), when));
    }

    Workspace& workspace_;
    LiveModel& model_;
    RecordingForm& form_;
    std::shared_ptr<RecordingBadge> badge_ = std::make_shared<RecordingBadge>();
    QAction* record_ = nullptr;
    QAction* mark_ = nullptr;
    QString folder_ = workspace_.remembered("recording/folder").toString();
    bool recording_ = false;
    std::optional<std::filesystem::path> awaited_;  ///< Started, and not yet in the status.
    std::optional<std::filesystem::path> failed_;
    QString last_moment_;
    int starts_in_moment_ = 0;
    std::uint64_t generation_ = 0;
    std::size_t markers_added_ = 0;
};

/// The first camera's Record covers the second.
void show_only_recording_badge(Workspace& workspace) {
    const auto badge = std::make_shared<RecordingBadge>();
    workspace.add_layer(badge);
    QObject::connect(&workspace.model(), &LiveModel::refreshed, workspace.window(), [&workspace, badge] {
        if (badge->show(workspace.model().status().recording)) workspace.repaint_layers();
    });
}

}  // namespace

void install_recording_panel(Workspace& workspace) {
    if (workspace.model().is_second_camera()) return show_only_recording_badge(workspace);
    auto* form = new RecordingForm;
    workspace.add_to_tab(SideTab::record, form);
    new RecordingControl(workspace, form);
}

}  // namespace ringscope::ui
