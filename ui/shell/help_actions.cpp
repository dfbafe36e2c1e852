#include "ui/shell/help_actions.h"

#include <QApplication>
#include <QClipboard>
#include <QDialog>
#include <QHBoxLayout>
#include <QMenu>
#include <QMenuBar>
#include <QPointer>
#include <QPushButton>
#include <QTextBrowser>

#include "ui/widgets/form.h"

namespace ringscope::ui {
namespace {

/// A page of text above a row of buttons.
class TextDialog : public QDialog {
public:
    TextDialog(QWidget* parent, const QString& title, QSize size) : QDialog(parent) {
        setWindowTitle(title);
        setAttribute(Qt::WA_DeleteOnClose);
        resize(size);
        page_->setTabChangesFocus(true);
        page_->document()->setDocumentMargin(12);
        buttons_->addStretch();
        buttons_->addWidget(make_button("Close", "Close this page", [this] { close(); }));
        auto* column = new QVBoxLayout(this);
        column->addWidget(page_);
        column->addLayout(buttons_);
    }

    QTextBrowser* page() const { return page_; }
    void add_button(QPushButton* button) { buttons_->insertWidget(buttons_->count() - 2, button); }

private:
    QTextBrowser* page_ = new QTextBrowser;
    QHBoxLayout* buttons_ = new QHBoxLayout;
};

void show_devices(Workspace& workspace, const std::function<std::string(bool)>& report) {
    auto* dialog = new TextDialog(workspace.window(), "Devices and self-check", {780, 520});
    dialog->page()->setFont(QFont("Monospace"));
    QPushButton* check =
        make_button("Run the self-check",
                    "Check every operation and strategy on this computer against known answers", {});
    QPushButton* copy =
        make_button("Copy the report", "Copy this text, to paste it into a bug report",
                    [dialog] { QApplication::clipboard()->setText(dialog->page()->toPlainText()); });
    const auto fetch = [&model = workspace.model(), report, dialog, check, copy](bool self_check) {
        dialog->page()->setPlainText(self_check
                                         ? "Checking every operation and strategy. This can take a minute…"
                                         : "Asking the drivers…");
        for (QPushButton* button : {check, copy}) button->setEnabled(false);
        const auto text = std::make_shared<std::string>();
        model.run_in_background([text, report, self_check] { *text = report(self_check); },
                                [text, open = QPointer(dialog), check, copy] {
                                    if (!open) return;
                                    open->page()->setPlainText(to_qt(*text));
                                    for (QPushButton* button : {check, copy}) button->setEnabled(true);
                                });
    };
    QObject::connect(check, &QPushButton::clicked, dialog, [fetch] { fetch(true); });
    dialog->add_button(check);
    dialog->add_button(copy);
    fetch(false);
    dialog->show();
}

QString two_cells(const QString& left, const QString& right) {
    return "<tr><td>" + left.toHtmlEscaped() + "&nbsp;&nbsp;&nbsp;</td><td>" + right.toHtmlEscaped() +
           "</td></tr>";
}

QString shortcut_rows(const QList<QAction*>& actions) {
    QString rows;
    for (const QAction* action : actions) {
        if (const QMenu* menu = action->menu()) {
            rows += shortcut_rows(menu->actions());
        } else if (!action->shortcut().isEmpty()) {
            rows += two_cells(action->shortcut().toString(QKeySequence::NativeText), action->iconText());
        }
    }
    return rows;
}

void show_shortcuts(Workspace& workspace) {
    auto* dialog = new TextDialog(workspace.window(), "Keys and mouse", {480, 560});
    dialog->page()->setHtml("<table cellspacing=3>" + two_cells("Wheel", "Zoom about the pointer") +
                            two_cells("Drag, arrows", "Move a zoomed image") +
                            two_cells("Esc", "Put down a tool, leave full screen, clear messages") +
                            shortcut_rows(workspace.window()->findChild<QMenuBar*>()->actions()) +
                            "</table>");
    dialog->show();
}

void show_about(Workspace& workspace) {
    auto* dialog = new TextDialog(workspace.window(), "About Ringscope", {560, 390});
    dialog->page()->setHtml(
        "<h2>Ringscope " RINGSCOPE_VERSION
        "</h2>"
        "<p>A camera's image, live and processed on any graphics card, with true timings.</p>"
        "<p>Ringscope's source is under the MIT licence. The program links QCustomPlot, so as a whole it is "
        "passed on under the GNU GPL, version 3. It comes with no warranty.</p><table cellspacing=3 "
        "style='margin-top: 12px'>" +
        two_cells(QString("Qt ") + qVersion(), "LGPL 3") + two_cells("QCustomPlot", "GPL 3 or later") +
        two_cells("OpenCV, OpenCL-CLHPP", "Apache 2.0") + two_cells("FFmpeg", "GPL 2 or later") +
        two_cells("Aravis, GLib, GStreamer, Pango", "LGPL 2.1 or later") +
        two_cells("cairo", "LGPL 2.1 or MPL 1.1") + two_cells("OpenCL ICD loader", "BSD, 2 clauses") +
        two_cells("libzip, CLI11", "BSD, 3 clauses") + two_cells("libtiff", "libtiff licence") +
        two_cells("spdlog, fmt, nlohmann-json, pugixml", "MIT") + "</table>");
    dialog->show();
}

}  // namespace

void install_help_actions(Workspace& workspace, const std::function<std::string(bool)>& devices_report) {
    QMenu* menu = workspace.menu(Menu::help);
    add_action(menu, "&Keys and mouse", Qt::Key_F1, "Every shortcut",
               [&workspace] { show_shortcuts(workspace); });
    if (devices_report) {
        add_action(menu, "&Devices and self-check", {},
                   "What this computer has, what is missing, and whether it computes right",
                   [&workspace, devices_report] { show_devices(workspace, devices_report); });
    }
    add_action(menu, "&About Ringscope", {}, "The version and the licences",
               [&workspace] { show_about(workspace); });
}

}  // namespace ringscope::ui
