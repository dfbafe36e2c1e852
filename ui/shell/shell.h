#pragma once

#include <QList>
#include <QPointer>

#include <array>

#include "ui/shell/ui_state.h"
#include "ui/workspace.h"

class QActionGroup;
class QMainWindow;
class QSplitter;
class QToolBar;

namespace ringscope::ui {

class MessageBar;
class SidePanel;
class Viewport;
struct WindowOptions;

/// The places in the main window where panels put their things.
class Shell : public Workspace {
public:
    Shell(QMainWindow& window, LiveModel& model, const WindowOptions& options);

    LiveModel& model() override { return model_; }
    QWidget* window() override;
    void add_to_tab(SideTab tab, QWidget* panel) override;
    void show_tab(SideTab tab) override;
    QDockWidget* add_bottom_dock(const QString& name, const QString& title, QWidget* content) override;
    void add_status_widget(QWidget* widget) override;
    QMenu* menu(Menu menu) override { return menus_.at(static_cast<std::size_t>(menu)); }
    void add_to_toolbar(ToolbarGroup group, QAction* action) override;
    void add_layer(std::shared_ptr<ImageLayer> layer) override;
    void repaint_layers() override;
    void add_tool(QAction* action) override;
    void put_down_tool() override;
    bool pointer_in_hand() const override;
    void focus_image() override;
    QVariant remembered(const QString& key, const QVariant& otherwise = {}) const override;
    void remember(const QString& key, const QVariant& value) override;
    std::optional<std::filesystem::path> ask_open_path(const QString& title, const QString& filter) override;
    std::optional<std::filesystem::path> ask_save_path(const QString& title, const QString& filter,
                                                       const QString& ending) override;

    Viewport& viewport() const { return *viewport_; }
    /// One step back: the tool, then full screen, then the messages.
    void escape();
    /// Hides all but the image, or brings it back.
    void show_only_image(bool only);
    void save_layout();
    /// From the host, if there is one, so that no widget outlives this window.
    void take_back_side_panel();

private:
    void complete_main_window(const WindowOptions& options);
    void move_into(QMainWindow& host);
    void make_menus();
    void make_toolbar();
    void add_layout_actions();
    void restore_layout();
    QDockWidget* add_dock(const QString& name, const QString& title, QWidget* content,
                          Qt::DockWidgetArea area);

    QMainWindow& window_;
    LiveModel& model_;
    UiState state_;
    Viewport* viewport_ = nullptr;
    MessageBar* messages_ = nullptr;
    SidePanel* side_ = nullptr;
    QPointer<QDockWidget> side_dock_;
    QSplitter* views_ = nullptr;  ///< Holds the image, and any second camera beside it.
    QToolBar* toolbar_ = nullptr;
    QActionGroup* tools_ = nullptr;
    QAction* full_screen_ = nullptr;
    std::array<QMenu*, 8> menus_{};
    std::array<QAction*, 4> group_ends_{};
    QList<QWidget*> hidden_for_full_screen_;
};

}  // namespace ringscope::ui
