#pragma once

#include <QMainWindow>

#include <functional>
#include <memory>
#include <string>

#include "ui/workspace.h"

namespace ringscope::ui {

struct WindowOptions {
    bool use_gl = false;  ///< See opengl_works.
    /// The text of Help > Devices, with or without the self-check. Called off the GUI thread.
    std::function<std::string(bool self_check)> devices_report;
    std::function<void()> first_frame_shown;
    /// For a second camera: the window inside which this one lies, and which takes its side panel.
    QMainWindow* host = nullptr;
};

class Shell;

/// As the first base of the window, it keeps the workspace alive until Qt has deleted the last widget.
struct ShellOwner {
    std::shared_ptr<Shell> shell;
};

/// Lays out the image and the panels. The model must outlive it.
class MainWindow : private ShellOwner, public QMainWindow {
public:
    explicit MainWindow(LiveModel& model, const WindowOptions& options = {});
    ~MainWindow() override;

    Workspace& workspace();
    /// The widget that shows the image and takes the mouse and the keys for it.
    QWidget& image_widget();
    /// Where the result lies in image_widget().
    ViewMapping mapping() const;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void changeEvent(QEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
};

}  // namespace ringscope::ui
