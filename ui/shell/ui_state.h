#pragma once

#include <QSettings>

namespace ringscope::ui {

/// The window's layout and switches, in window.ini. A file of a newer format is neither read nor written.
class UiState {
public:
    UiState();

    /// Why nothing is remembered; empty if all is well.
    const QString& problem() const { return problem_; }
    QVariant value(const QString& key, const QVariant& otherwise) const;
    void set_value(const QString& key, const QVariant& value);

private:
    QSettings file_;
    QString problem_;
};

}  // namespace ringscope::ui
