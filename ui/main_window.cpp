#include "ui/main_window.h"

#include <QAbstractButton>
#include <QApplication>
#include <QComboBox>
#include <QDropEvent>
#include <QMimeData>

#include "ui/shell/open_files.h"
#include "ui/shell/shell.h"
#include "ui/view/viewport.h"
#include "ui/widgets/icons.h"

namespace ringscope::ui {
namespace {

/// Space plays and pauses, unless the user has come to a button or a list with the keyboard.
bool space_belongs_to(const QWidget* focused) {
    return (qobject_cast<const QAbstractButton*>(focused) != nullptr ||
            qobject_cast<const QComboBox*>(focused) != nullptr) &&
           focused->window()->testAttribute(Qt::WA_KeyboardFocusChange);
}

}  // namespace

MainWindow::MainWindow(LiveModel& model, const WindowOptions& options) {
    shell = std::make_shared<Shell>(*this, model, options);
    setWindowIcon(icon(Icon::application).pixmap(128));
    setAcceptDrops(true);
    installEventFilter(this);
    // A click leaves the keys with the image.
    for (QAbstractButton* button : findChildren<QAbstractButton*>()) {
        if (button->focusPolicy() == Qt::StrongFocus) button->setFocusPolicy(Qt::TabFocus);
    }
}

MainWindow::~MainWindow() {
    // A field that loses the focus applies its text, which must not reach half-deleted panels.
    if (QWidget* focused = focusWidget()) focused->clearFocus();
    shell->take_back_side_panel();
    delete findChild<QMainWindow*>();  // A second camera's, which takes its panel from this window.
}

Workspace& MainWindow::workspace() {
    return *shell;
}

QWidget& MainWindow::image_widget() {
    return shell->viewport();
}

ViewMapping MainWindow::mapping() const {
    return shell->viewport().mapping();
}

// Watches this window and its docks, which may float, for keys that no control took.
bool MainWindow::eventFilter(QObject* watched, QEvent* event) {
    const auto is = [event](QEvent::Type type, Qt::Key key) {
        return event->type() == type && static_cast<QKeyEvent*>(event)->key() == key;
    };
    if (is(QEvent::KeyPress, Qt::Key_Escape)) {
        shell->escape();
    } else if (!is(QEvent::ShortcutOverride, Qt::Key_Space) ||
               !space_belongs_to(QApplication::focusWidget())) {
        return QMainWindow::eventFilter(watched, event);
    }
    event->accept();
    return true;
}

void MainWindow::closeEvent(QCloseEvent* event) {
    shell->save_layout();
    QMainWindow::closeEvent(event);
}

void MainWindow::changeEvent(QEvent* event) {
    if (event->type() == QEvent::WindowStateChange && shell) shell->show_only_image(isFullScreen());
    QMainWindow::changeEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    // Never a move: a file manager would then delete the original.
    if (!event->mimeData()->hasUrls()) return;
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

void MainWindow::dropEvent(QDropEvent* event) {
    for (const QUrl& url : event->mimeData()->urls()) {
        open_by_kind(*shell, url.isLocalFile() ? url.toLocalFile() : url.toString());
    }
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

}  // namespace ringscope::ui
