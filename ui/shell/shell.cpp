#include "ui/shell/shell.h"

#include <QActionGroup>
#include <QDir>
#include <QDockWidget>
#include <QMenuBar>
#include <QRegularExpression>
#include <QScreen>
#include <QSplitter>
#include <QStatusBar>
#include <QTabWidget>
#include <QToolBar>
#include <QToolButton>
#include <QVBoxLayout>

#include "core/exports/output_guard.h"
#include "ui/main_window.h"
#include "ui/panels/panels.h"
#include "ui/shell/file_dialogs.h"
#include "ui/shell/help_actions.h"
#include "ui/shell/message_bar.h"
#include "ui/shell/panel_table.h"
#include "ui/shell/second_camera.h"
#include "ui/shell/side_panel.h"
#include "ui/shell/view_actions.h"
#include "ui/theme.h"
#include "ui/view/viewport.h"
#include "ui/widgets/form.h"
#include "ui/widgets/icons.h"

namespace ringscope::ui {

Shell::Shell(QMainWindow& window, LiveModel& model, const WindowOptions& options)
    : window_(window), model_(model) {
    apply_theme(state_.value(dark_theme_key, true).toBool());
    viewport_ = new Viewport(model, options.use_gl);
    viewport_->on_first_frame(options.first_frame_shown);
    messages_ = new MessageBar(model);
    auto* image = new QWidget;
    auto* column = new QVBoxLayout(image);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    column->addWidget(viewport_, 1);
    auto* centre = new QSplitter(Qt::Vertical);
    centre->addWidget(image);
    centre->addWidget(messages_);
    centre->setStretchFactor(0, 1);
    centre->setChildrenCollapsible(false);
    views_ = new QSplitter;
    views_->addWidget(centre);
    views_->setChildrenCollapsible(false);
    window.setCentralWidget(views_);

    make_menus();
    make_toolbar();
    install_view_actions(*this, *viewport_);
    install_status_line(*this, *viewport_, *window.statusBar());
    side_ = new SidePanel;
    side_dock_ = add_dock("side", "Controls", side_, Qt::RightDockWidgetArea);
    if (options.host == nullptr) add_layout_actions();
    install_panels(*this);
    side_->set_header(make_contrast_panel(*this));
    column->addWidget(make_play_bar(*this));
    options.host != nullptr ? move_into(*options.host) : complete_main_window(options);
}

void Shell::complete_main_window(const WindowOptions& options) {
    install_help_actions(*this, options.devices_report);
    install_second_camera(*this, *views_, {.use_gl = options.use_gl, .host = &window_});

    QMenu* file = Shell::menu(Menu::file);
    file->addMenu(Shell::menu(Menu::exports));
    file->addSeparator();
    add_action(file, "&Quit", Qt::CTRL | Qt::Key_Q, "Finish any recording, and quit",
               [this] { window_.close(); });
    restore_layout();
    viewport_->setFocus();
    if (!state_.problem().isEmpty()) model_.notify(Notice::Level::warning, state_.problem());
}

// The keys stay the first camera's. The menus go behind one button, and the side panel beside the host's.
void Shell::move_into(QMainWindow& host) {
    window_.setWindowFlags(Qt::Widget);
    window_.menuBar()->hide();
    for (QAction* action : window_.findChildren<QAction*>()) action->setShortcuts({});
    auto* all = new QMenu(&window_);
    for (const Menu each : {Menu::file, Menu::exports, Menu::view, Menu::play, Menu::process, Menu::rois})
        all->addMenu(Shell::menu(each));
    auto* button = new QToolButton;
    button->setText("Second camera");
    button->setToolTip(plain_tooltip("The second camera's menus"));
    button->setMenu(all);
    button->setPopupMode(QToolButton::InstantPopup);
    toolbar_->insertWidget(toolbar_->actions().constFirst(), button);
    toolbar_->setIconSize({16, 16});

    auto* beside = host.findChild<QDockWidget*>("side", Qt::FindDirectChildrenOnly);
    side_->tabs().setTabVisible(static_cast<int>(SideTab::record), false);
    window_.removeDockWidget(side_dock_);
    side_dock_->setObjectName("second side");
    side_dock_->setWindowTitle("Second camera");
    host.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    host.addDockWidget(Qt::RightDockWidgetArea, side_dock_);
    host.tabifyDockWidget(beside, side_dock_);
    side_dock_->show();
    beside->raise();
    all->addAction(side_dock_->toggleViewAction());
    side_dock_->toggleViewAction()->setText("Its controls");
}

void Shell::take_back_side_panel() {
    if (side_dock_ && side_dock_->parent() != &window_) side_dock_->setParent(&window_);
}

void Shell::make_menus() {
    constexpr std::array titles{"&File",    "&Export", "&View",   "P&lay",
                                "&Process", "R&OIs",   "&Record", "&Help"};
    for (std::size_t index = 0; index < menus_.size(); ++index) {
        QMenu* menu = menus_[index] = new QMenu(titles.at(index), &window_);
        menu->setToolTipsVisible(true);
        window_.addAction(menu->menuAction());  // Keeps its shortcuts alive while the menu bar is hidden.
        if (index != static_cast<std::size_t>(Menu::exports)) window_.menuBar()->addMenu(menu);
    }
}

void Shell::make_toolbar() {
    toolbar_ = window_.addToolBar("Toolbar");
    toolbar_->setObjectName("toolbar");
    toolbar_->setMovable(false);
    toolbar_->setIconSize({22, 22});
    toolbar_->toggleViewAction()->setVisible(false);
    for (QAction*& end : group_ends_) end = toolbar_->addSeparator();
    group_ends_.back()->setVisible(false);

    tools_ = new QActionGroup(&window_);
    auto* pointer = new QAction(icon(Icon::pointer), "Pointer", tools_);
    pointer->setToolTip("Move the image, and pick up ROIs (Esc)");
    Shell::add_tool(pointer);
    pointer->setChecked(true);
}

void Shell::add_layout_actions() {
    QMenu* view = Shell::menu(Menu::view);
    full_screen_ = add_action(view, "F&ull screen", Qt::Key_F11, "Show nothing but the image", [this] {
        window_.setWindowState(window_.windowState() ^ Qt::WindowFullScreen);
    });
    full_screen_->setShortcuts({Qt::Key_F11, Qt::Key_F});
    full_screen_->setIcon(icon(Icon::full_screen));
    Shell::add_to_toolbar(ToolbarGroup::view, full_screen_);

    QMenu* go = view->addMenu("&Go to");
    for (int tab = 0; tab < side_->tabs().count(); ++tab) {
        add_action(go, side_->tabs().tabText(tab) + " tab", Qt::CTRL | static_cast<Qt::Key>(Qt::Key_1 + tab),
                   side_->tabs().tabToolTip(tab), [this, tab] {
                       show_tab(static_cast<SideTab>(tab));
                       side_->activateWindow();
                       side_->tabs().setFocus(Qt::ShortcutFocusReason);
                   });
    }
    add_action(go, "The image", Qt::CTRL | Qt::Key_0, "Send the arrow keys to the image",
               [this] { focus_image(); });

    QAction* side = side_dock_->toggleViewAction();
    side->setShortcut(Qt::Key_F9);
    side->setToolTip("Show the histogram and the settings beside the image (F9)");
    side->setIcon(icon(Icon::side_panel));
    side->setIconVisibleInMenu(false);
    view->addAction(side);
    Shell::add_to_toolbar(ToolbarGroup::view, side);
}

QDockWidget* Shell::add_dock(const QString& name, const QString& title, QWidget* content,
                             Qt::DockWidgetArea area) {
    auto* dock = new QDockWidget(title, &window_);
    dock->setObjectName(name);
    dock->setWidget(content);
    dock->installEventFilter(&window_);
    window_.addDockWidget(area, dock);
    return dock;
}

void Shell::restore_layout() {
    // The tabs keep their full height when a plot opens below the image.
    window_.setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    window_.setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    if (!window_.restoreGeometry(state_.value("window/geometry", {}).toByteArray())) {
        constexpr QSize roomy(1440, 900);
        const QSize room = window_.screen()->availableSize() - QSize(20, 60);  // Less the window's frame.
        window_.resize(roomy.boundedTo(room));
        if (window_.size() != roomy) window_.setWindowState(Qt::WindowMaximized);
    }
    if (!window_.restoreState(state_.value("window/docks", {}).toByteArray())) {
        window_.resizeDocks({side_dock_.data()}, {side_->minimumWidth()}, Qt::Horizontal);
    }
    side_->tabs().setCurrentIndex(state_.value("window/tab", static_cast<int>(SideTab::process)).toInt());
}

void Shell::save_layout() {
    if (window_.isFullScreen()) return;  // What was saved on the way in holds.
    state_.set_value("window/geometry", window_.saveGeometry());
    state_.set_value("window/docks", window_.saveState());
    state_.set_value("window/tab", side_->tabs().currentIndex());
}

void Shell::show_only_image(bool only) {
    if (!only) {
        for (QWidget* widget : std::exchange(hidden_for_full_screen_, {})) widget->show();
        return;
    }
    if (!hidden_for_full_screen_.isEmpty()) return;
    state_.set_value("window/docks", window_.saveState());
    hidden_for_full_screen_ = {window_.menuBar(), toolbar_};
    for (QDockWidget* dock : window_.findChildren<QDockWidget*>()) {
        // A floating one may be on a second screen, for the very purpose.
        if (dock->isVisible() && !dock->isFloating()) hidden_for_full_screen_ << dock;
    }
    for (QWidget* widget : hidden_for_full_screen_) widget->hide();
    viewport_->setFocus();
}

void Shell::escape() {
    if (!pointer_in_hand()) {
        put_down_tool();
    } else if (window_.isFullScreen()) {
        full_screen_->trigger();
    } else {
        messages_->clear();
    }
}

QWidget* Shell::window() {
    return &window_;
}

void Shell::add_to_tab(SideTab tab, QWidget* panel) {
    side_->add(tab, panel);
}

void Shell::show_tab(SideTab tab) {
    side_dock_->show();
    side_dock_->raise();
    side_->tabs().setCurrentIndex(static_cast<int>(tab));
}

QDockWidget* Shell::add_bottom_dock(const QString& name, const QString& title, QWidget* content) {
    QDockWidget* dock = add_dock(name, title, content, Qt::BottomDockWidgetArea);
    dock->hide();
    dock->toggleViewAction()->setToolTip(plain_tooltip("Show this below the image: " + title));
    menu(Menu::view)->addAction(dock->toggleViewAction());
    return dock;
}

void Shell::add_status_widget(QWidget* widget) {
    // The bar has room for it from the start, so that the image does not move when it appears.
    QStatusBar* bar = window_.statusBar();
    bar->addPermanentWidget(widget);
    constexpr int bar_margins = 6;
    bar->setMinimumHeight(std::max(bar->minimumHeight(), widget->sizeHint().height() + bar_margins));
}

void Shell::add_to_toolbar(ToolbarGroup group, QAction* action) {
    toolbar_->insertAction(group_ends_.at(static_cast<std::size_t>(group)), action);
}

void Shell::add_layer(std::shared_ptr<ImageLayer> layer) {
    viewport_->add_layer(std::move(layer));
}

void Shell::repaint_layers() {
    viewport_->repaint_layers();
}

void Shell::add_tool(QAction* action) {
    action->setCheckable(true);
    tools_->addAction(action);
    Shell::add_to_toolbar(ToolbarGroup::tools, action);
    QObject::connect(action, &QAction::triggered, viewport_, [this] { focus_image(); });
}

void Shell::put_down_tool() {
    tools_->actions().constFirst()->setChecked(true);
    viewport_->unsetCursor();
}

bool Shell::pointer_in_hand() const {
    return tools_->actions().constFirst()->isChecked();
}

void Shell::focus_image() {
    window_.activateWindow();
    viewport_->setFocus();
}

QVariant Shell::remembered(const QString& key, const QVariant& otherwise) const {
    return state_.value(key, otherwise);
}

void Shell::remember(const QString& key, const QVariant& value) {
    state_.set_value(key, value);
}

std::optional<std::filesystem::path> Shell::ask_open_path(const QString& title, const QString& filter) {
    auto path = run_open_dialog(&window_, title, filter, remembered("files/folder").toString());
    if (path) remember("files/folder", to_qt(path->parent_path().string()));
    return path;
}

std::optional<std::filesystem::path> Shell::ask_save_path(const QString& title, const QString& filter,
                                                          const QString& ending) {
    if (window_.isHidden()) return std::nullopt;  // A snapshot may arrive while the program quits.
    const auto& source = model_.status().source;
    QString name = source ? to_qt(source->name) : "ringscope";
    name.remove(QRegularExpression(R"(\.\w{2,4}$)"))
        .replace(QRegularExpression(R"([/:\s]+)"), "_")
        .truncate(80);
    const QString folder = remembered("files/folder", QDir::currentPath()).toString();
    auto path = run_save_dialog(&window_, title, filter, to_path(folder + '/' + name + ending));
    if (!path || !model_.attempt([&] { check_outputs({{*path}}, inputs_of(model_.settings()), true); })) {
        return std::nullopt;
    }
    remember("files/folder", to_qt(path->parent_path().string()));
    return path;
}

}  // namespace ringscope::ui
