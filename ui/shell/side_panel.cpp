#include "ui/shell/side_panel.h"

#include <QAbstractSpinBox>
#include <QComboBox>
#include <QEvent>
#include <QScrollArea>
#include <QSlider>
#include <QTabBar>
#include <QTabWidget>
#include <QVBoxLayout>

namespace ringscope::ui {

SidePanel::SidePanel() : tabs_(new QTabWidget) {
    constexpr std::array tooltips{
        "The camera or the file",         "Corrections, and what is computed",
        "Colours and the threshold",      "Regions, whose means are traced",
        "Saving the camera's raw frames", "The graphics card, and how frames reach it"};
    tabs_->setDocumentMode(true);
    tabs_->setUsesScrollButtons(false);
    tabs_->tabBar()->setExpanding(true);
    tabs_->tabBar()->setDrawBase(false);
    for (std::size_t index = 0; index < titles.size(); ++index) {
        auto* page = new QWidget;
        pages_[index] = new QVBoxLayout(page);
        pages_[index]->setContentsMargins(10, 10, 10, 8);
        pages_[index]->setSpacing(12);
        pages_[index]->addStretch();
        auto* scroll = new QScrollArea;
        scroll->setFrameShape(QFrame::NoFrame);
        scroll->setFocusPolicy(Qt::NoFocus);
        scroll->setWidgetResizable(true);
        scroll->setWidget(page);
        tabs_->setTabToolTip(tabs_->addTab(scroll, titles[index]), tooltips[index]);
    }
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(2);
    column->addWidget(tabs_, 1);
    setMinimumWidth(std::max(348, tabs_->minimumSizeHint().width()));
}

void SidePanel::set_header(QWidget* header) {
    header->layout()->setContentsMargins(10, 6, 10, 0);
    qobject_cast<QVBoxLayout*>(layout())->insertWidget(0, header);
    QWidget* previous = nullptr;
    QList<QWidget*> controls = header->findChildren<QWidget*>();
    controls << tabs_;
    for (QWidget* control : controls) {
        if (control->focusPolicy() == Qt::NoFocus) continue;
        if (previous != nullptr) setTabOrder(previous, control);
        previous = control;
    }
}

void SidePanel::add(SideTab tab, QWidget* panel) {
    QVBoxLayout* page = pages_.at(static_cast<std::size_t>(tab));
    page->insertWidget(page->count() - 1, panel);
    for (QWidget* control : panel->findChildren<QWidget*>()) {
        if (qobject_cast<QComboBox*>(control) != nullptr || qobject_cast<QSlider*>(control) != nullptr ||
            qobject_cast<QAbstractSpinBox*>(control) != nullptr) {
            control->setFocusPolicy(Qt::StrongFocus);
            control->installEventFilter(this);
        }
    }
}

// Scrolling past a control must not change it: that could restart a baseline in mid-experiment.
bool SidePanel::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() != QEvent::Wheel || static_cast<QWidget*>(watched)->hasFocus()) return false;
    event->ignore();
    return true;
}

}  // namespace ringscope::ui
