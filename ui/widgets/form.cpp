#include "ui/widgets/form.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QMenu>
#include <QPushButton>

#include <array>

namespace ringscope::ui {

QString number_text(double value, int digits) {
    // Whole numbers such as 65535 are never cut to 6.55e+04.
    if (std::abs(value) >= std::pow(10.0, digits - 1) && std::abs(value) < 1e9) {
        return QString::number(value, 'f', 0);
    }
    return QString::number(value, 'g', digits);
}

QString plain_tooltip(const QString& text) {
    return text.isEmpty() ? text : "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

QFormLayout* add_section(QWidget* panel, const QString& heading) {
    auto* column = qobject_cast<QVBoxLayout*>(panel->layout());
    if (column == nullptr) {
        column = new QVBoxLayout(panel);
        column->setContentsMargins(0, 0, 0, 0);
        column->setSpacing(5);
    }
    if (!column->isEmpty()) column->addSpacing(8);
    if (!heading.isEmpty()) {
        auto* label = new QLabel(heading);
        label->setTextFormat(Qt::PlainText);
        label->setProperty("tone", "heading");
        column->addWidget(label);
    }
    auto* form = new QFormLayout;
    form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    form->setHorizontalSpacing(8);
    form->setVerticalSpacing(5);
    column->addLayout(form);
    return form;
}

void add_row(QFormLayout* form, const QString& label, QWidget* field, const QString& tooltip) {
    if (!tooltip.isEmpty()) field->setToolTip(plain_tooltip(tooltip));
    if (label.isEmpty()) {
        form->addRow(field);
        return;
    }
    auto* name = new QLabel(label);
    name->setTextFormat(Qt::PlainText);
    name->setToolTip(field->toolTip());
    name->setMinimumWidth(name->fontMetrics().horizontalAdvance("Seconds/frame"));  // Aligns the sections.
    field->setAccessibleName(label);
    form->addRow(name, field);
}

QWidget* side_by_side(std::initializer_list<QWidget*> widgets) {
    auto* row = new QWidget;
    auto* layout = new QHBoxLayout(row);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(5);
    for (QWidget* widget : widgets) {
        // One that asks for no width would get none beside a list.
        layout->addWidget(widget, widget->sizePolicy().horizontalPolicy() == QSizePolicy::Ignored ? 1 : 0);
    }
    return row;
}

QLabel* make_note(const QString& text, Tone tone) {
    constexpr std::array tones{"normal", "muted", "warning", "error"};
    auto* note = new QLabel;
    note->setTextFormat(Qt::PlainText);
    note->setText(text);
    note->setWordWrap(true);
    note->setMinimumWidth(1);  // One long word, such as a path, must not widen the panel.
    note->setProperty("tone", tones.at(static_cast<std::size_t>(tone)));
    return note;
}

QComboBox* make_combo() {
    auto* combo = new QComboBox;
    combo->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    combo->setMinimumContentsLength(5);
    combo->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    combo->setMaxVisibleItems(20);
    return combo;
}

QPushButton* make_button(const QString& text, const QString& tooltip, std::function<void()> clicked) {
    auto* button = new QPushButton(text);
    button->setToolTip(plain_tooltip(tooltip));
    button->setAutoDefault(false);
    if (clicked) QObject::connect(button, &QPushButton::clicked, button, std::move(clicked));
    return button;
}

QAction* add_action(QMenu* menu, const QString& text, const QKeySequence& shortcut, const QString& tooltip,
                    std::function<void()> triggered) {
    QAction* action = menu->addAction(text);
    action->setShortcut(shortcut);
    const QString keys = shortcut.toString(QKeySequence::NativeText);
    action->setToolTip(plain_tooltip(keys.isEmpty() ? tooltip : tooltip + " (" + keys + ")"));
    menu->setToolTipsVisible(true);
    if (triggered) QObject::connect(action, &QAction::triggered, action, std::move(triggered));
    return action;
}

}  // namespace ringscope::ui
