#include "ui/shell/message_bar.h"

#include <QEvent>
#include <QHBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QTimer>
#include <QToolButton>

#include "ui/theme.h"
#include "ui/widgets/form.h"
#include "ui/widgets/icons.h"

namespace ringscope::ui {
namespace {

constexpr std::size_t most_messages = 3;
constexpr std::chrono::seconds information_lasts{8};

class MessageRow : public QWidget {
public:
    MessageRow(const Notice& notice, const std::function<void(const QWidget*)>& dismiss)
        : level_(notice.level) {
        QLabel* text = make_note(to_qt(notice.text), Tone::normal);
        text->setObjectName("message");
        text->setTextInteractionFlags(Qt::TextSelectableByMouse);
        auto* close = new QToolButton;
        close->setIcon(icon(Icon::close));
        close->setAutoRaise(true);
        close->setAccessibleName("Dismiss");
        close->setToolTip("Dismiss this message (Esc)");
        connect(close, &QToolButton::clicked, this, [this, dismiss] { dismiss(this); });
        if (level_ == Notice::Level::info) QTimer::singleShot(information_lasts, close, &QToolButton::click);
        auto* row = new QHBoxLayout(this);
        row->setContentsMargins(16, 6, 6, 6);
        row->addWidget(text, 1);
        row->addWidget(close, 0, Qt::AlignTop);
        setAttribute(Qt::WA_NoMousePropagation);
        setCursor(Qt::ArrowCursor);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const Theme& colours = theme();
        const QColor colour = level_ == Notice::Level::error     ? colours.error
                              : level_ == Notice::Level::warning ? colours.warning
                                                                 : colours.accent;
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(colours.line);
        painter.setBrush(colours.window);
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
        painter.setClipRect(0, 0, 5, height());
        painter.setPen(Qt::NoPen);
        painter.setBrush(colour);
        painter.drawRoundedRect(rect(), 6, 6);
    }

private:
    Notice::Level level_;
};

}  // namespace

MessageBar::MessageBar(LiveModel& model, QWidget* image) : QWidget(image) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(4);
    column->setSizeConstraint(QLayout::SetNoConstraint);
    image->installEventFilter(this);
    connect(&model, &LiveModel::noticed, this, &MessageBar::add);
    connect(&model, &LiveModel::opening, this, &MessageBar::clear);
    hide();
}

void MessageBar::clear() {
    while (!messages_.empty()) remove(messages_.front().row);
}

bool MessageBar::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Resize) place();
    return false;
}

void MessageBar::add(const Notice& notice) {
    const auto same =
        std::ranges::find(messages_, notice.text, [](const Message& message) { return message.notice.text; });
    if (same != messages_.end()) remove(same->row);
    if (messages_.size() == most_messages) {
        remove(std::ranges::min_element(messages_, {}, [](const Message& message) {
                   return message.notice.level;
               })->row);
    }
    auto* row = new MessageRow(notice, [this](const QWidget* dismissed) { remove(dismissed); });
    messages_.push_back({notice, row});
    layout()->addWidget(row);
    row->show();
    place();
}

void MessageBar::remove(const QWidget* row) {
    const auto found = std::ranges::find(messages_, row, &Message::row);
    if (found == messages_.end()) return;
    found->row->hide();
    found->row->deleteLater();
    messages_.erase(found);
    place();
}

void MessageBar::place() {
    setVisible(!messages_.empty());
    if (messages_.empty()) return;
    constexpr int above_the_bars = 60;
    const QSize room = parentWidget()->size();
    const int wide = std::min(640, room.width() - 20);
    const int high = layout()->totalHeightForWidth(wide);
    setGeometry((room.width() - wide) / 2, std::max(0, room.height() - above_the_bars - high), wide, high);
    raise();
}

}  // namespace ringscope::ui
