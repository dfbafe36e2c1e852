#include "ui/theme.h"

#include <QApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPointer>
#include <QProxyStyle>
#include <QStyleOption>
#include <QToolTip>

#include <vector>

#include "core/figure/roi_colours.h"

namespace ringscope::ui {
namespace {

Theme theme_named(bool dark) {
    if (dark) return {true, 0x24272d, 0x191b20, 0xe2e5ea, 0x9aa1ad, 0x40454f, 0x3fb6c6, 0xf0b34a, 0xff6b66};
    return {false, 0xf2f3f5, 0xffffff, 0x1d2127, 0x5d6572, 0xc9cdd4, 0x0b7c8c, 0x9a5b00, 0xc62828};
}

struct ThemeFollower {
    QPointer<QObject> owner;
    std::function<void()> restyle;
};

struct ThemeState {
    Theme theme = theme_named(true);
    std::vector<ThemeFollower> followers;
    bool styled = false;
};

ThemeState& theme_state() {
    static ThemeState state;
    return state;
}

/// Fusion, with sliders that jump to a click, and check boxes that can be seen on a dark window.
class CalmStyle : public QProxyStyle {
public:
    CalmStyle() : QProxyStyle("Fusion") {}

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* data) const override {
        if (hint == SH_Slider_AbsoluteSetButtons) return Qt::LeftButton;
        if (hint == SH_EtchDisabledText || hint == SH_DialogButtonBox_ButtonsHaveIcons) return 0;
        if (hint == SH_ComboBox_Popup) return 0;
        return QProxyStyle::styleHint(hint, option, widget, data);
    }

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if (element != PE_IndicatorCheckBox) return;
        painter->save();
        const bool enabled = option->state.testFlag(State_Enabled);
        const bool focused = option->state.testFlag(State_HasFocus);
        painter->setPen(focused ? theme().accent : enabled ? theme().muted : theme().line);
        painter->setBrush(Qt::NoBrush);
        painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
        painter->restore();
    }
};

QPalette palette_of(const Theme& colours) {
    QPalette palette(colours.dark ? QColor(0x32363e) : QColor(0xf7f8fa), colours.window);
    palette.setColor(QPalette::Base, colours.base);
    palette.setColor(QPalette::AlternateBase, colours.window);
    palette.setColor(QPalette::ToolTipBase, colours.base);
    palette.setColor(QPalette::Highlight, colours.dark ? colours.accent.darker(150) : colours.accent);
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, colours.accent);
    palette.setColor(QPalette::PlaceholderText, colours.muted);
    for (const auto role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, colours.text);
        palette.setColor(QPalette::Disabled, role, colours.dark ? QColor(0x6b727e) : QColor(0x9ba1ab));
    }
    return palette;
}

/// Without a margin on dock separators, Qt 6.4 abandons a widget each time a dock is hidden.
QString style_sheet_of(const Theme& colours) {
    return QString(R"(
        QToolBar { border: none; border-bottom: 1px solid %1; background: %2; padding: 2px; spacing: 2px; }
        QToolBar::separator { background: %1; width: 1px; margin: 6px; }
        QStatusBar { border-top: 1px solid %1; }
        QStatusBar::item { border: none; }
        QMainWindow::separator { background: %1; width: 1px; height: 1px; margin: 2px; }
        QDockWidget::title { padding: 3px 10px; }
        QTabBar::tab { background: none; color: %3; padding: 7px 5px; border-bottom: 1px solid %1; }
        QTabBar::tab:selected { color: %4; border-bottom: 2px solid %5; }
        QTabBar::tab:hover { color: %4; }
        QLabel[tone="heading"] { color: %3; font-weight: bold; }
        QLabel[tone="muted"] { color: %3; }
        QLabel[tone="warning"] { color: %6; }
        QLabel[tone="error"] { color: %7; })")
        .arg(colours.line.name(), colours.window.name(), colours.muted.name(), colours.text.name(),
             colours.accent.name(), colours.warning.name(), colours.error.name());
}

class PaintedIconEngine : public QIconEngine {
public:
    explicit PaintedIconEngine(std::function<void(QPainter&)> draw) : draw_(std::move(draw)) {}

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override {
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->translate(rect.topLeft());
        painter->scale(rect.width() / 24.0, rect.height() / 24.0);
        painter->setPen(QPen(theme().text, 1.7, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        if (mode == QIcon::Disabled) painter->setOpacity(0.35);
        draw_(*painter);
        painter->restore();
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap pixmap(size);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        paint(&painter, pixmap.rect(), mode, state);
        return pixmap;
    }

    QIconEngine* clone() const override { return new PaintedIconEngine(draw_); }

private:
    std::function<void(QPainter&)> draw_;
};

}  // namespace

QColor Theme::series(std::size_t index) const {
    const Rgb colour = roi_colour(index);
    return {colour.r, colour.g, colour.b};
}

const Theme& theme() {
    return theme_state().theme;
}

void apply_theme(bool dark) {
    ThemeState& state = theme_state();
    if (state.styled && state.theme.dark == dark) return;
    state.theme = theme_named(dark);
    if (!std::exchange(state.styled, true)) QApplication::setStyle(new CalmStyle);
    // Under a style sheet, widgets keep the palette that they were polished with.
    qApp->setStyleSheet({});
    QApplication::setPalette(palette_of(state.theme));
    QToolTip::setPalette(QApplication::palette());
    qApp->setStyleSheet(style_sheet_of(state.theme));
    std::erase_if(state.followers, [](const ThemeFollower& follower) { return follower.owner.isNull(); });
    for (const ThemeFollower& follower : state.followers) follower.restyle();
}

void follow_theme(QObject* owner, std::function<void()> restyle) {
    restyle();
    theme_state().followers.push_back({owner, std::move(restyle)});
}

QIcon painted_icon(std::function<void(QPainter&)> draw) {
    return QIcon(new PaintedIconEngine(std::move(draw)));
}

}  // namespace ringscope::ui
