#pragma once

#include <QWidget>

#include <array>

#include "ui/workspace.h"

class QTabWidget;
class QVBoxLayout;

namespace ringscope::ui {

/// The tabs beside the image, below a header that is always in view.
class SidePanel : public QWidget {
public:
    /// In the order of SideTab.
    static constexpr std::array titles{"Source", "Process", "Display", "ROIs", "Record", "Transfer"};

    SidePanel();
    void set_header(QWidget* header);
    void add(SideTab tab, QWidget* panel);
    QTabWidget& tabs() const { return *tabs_; }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QTabWidget* tabs_;
    std::array<QVBoxLayout*, titles.size()> pages_{};
};

}  // namespace ringscope::ui
