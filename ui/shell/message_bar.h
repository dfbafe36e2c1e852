#pragma once

#include <QWidget>

#include "ui/live_model.h"

namespace ringscope::ui {

/// The newest notices, floating over the bottom of `image` so that it never jumps. Plain information goes by
/// itself; warnings and errors stay until they are closed or another source is opened.
class MessageBar : public QWidget {
public:
    MessageBar(LiveModel& model, QWidget* image);
    void clear();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Message {
        Notice notice;
        QWidget* row = nullptr;
    };

    void add(const Notice& notice);
    void remove(const QWidget* row);
    void place();

    std::vector<Message> messages_;
};

}  // namespace ringscope::ui
