#include "ui/recording/recording_badge.h"

#include <QPainter>

namespace ringscope::ui {

bool RecordingBadge::show(const RecordingStatus& status) {
    QString title;
    TonedText trouble;
    shows_failure_ = !status.failure.empty() && status.path != dismissed_;
    if (shows_failure_) {
        title = "RECORDING FAILED";
    } else if (status.state == RecordingStatus::State::recording) {
        title = (status.skipped > 0 ? "● TIME-LAPSE " : "● REC ") + clock_text(status.elapsed);
        trouble = recording_trouble(status);
    } else if (status.state == RecordingStatus::State::finishing) {
        title = "Finishing the recording";
    }
    const bool changed = title != title_ || trouble != trouble_;
    title_ = title;
    trouble_ = trouble;
    return changed;
}

void RecordingBadge::paint(QPainter& painter, const ViewMapping& view) {
    if (title_.isEmpty()) return;
    QFont font = painter.font();
    font.setBold(true);
    painter.setFont(font);
    // The image is dark in either theme, so the colours are fixed.
    const QRectF room = view.pane.adjusted(view.pane.width() / 2, 14, -18, 0);
    double top = room.top();
    const auto draw = [&](const QString& text, const QColor& back, const QColor& front) {
        constexpr int flags = Qt::AlignRight | Qt::AlignTop | Qt::TextWordWrap;
        const QRectF box =
            painter.boundingRect(QRectF(room.left(), top, room.width(), room.height()), flags, text);
        painter.setPen(Qt::NoPen);
        painter.setBrush(back);
        painter.drawRoundedRect(box.adjusted(-8, -4, 8, 4), 5, 5);
        painter.setPen(front);
        painter.drawText(box, flags, text);
        top = box.bottom() + 12;
    };
    draw(title_, QColor(200, 30, 30), Qt::white);
    if (!trouble_.text.isEmpty()) draw(trouble_.text, QColor(255, 200, 40), Qt::black);
}

}  // namespace ringscope::ui
