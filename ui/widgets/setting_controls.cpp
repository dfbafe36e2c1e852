#include "ui/widgets/setting_controls.h"

#include <QAbstractItemView>
#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QSpinBox>
#include <QStandardItemModel>

#include <cmath>

#include "core/base/error.h"
#include "core/settings/option_table.h"
#include "ui/widgets/form.h"

namespace ringscope::ui {
namespace {

QLineEdit* text_field(LiveModel& model, std::function<QString()> get, Setter<QString> set) {
    auto* field = new QLineEdit;
    QObject::connect(field, &QLineEdit::editingFinished, field, [&model, field, set = std::move(set)] {
        if (!field->isModified()) return;
        field->setModified(false);
        model.edit([&](Settings& settings) { set(settings, field->text().trimmed()); });
    });
    keep_showing(model, field, [field, get = std::move(get)] {
        const bool being_edited = field->isModified() || (field->hasFocus() && field->hasSelectedText());
        if (const QString text = get(); !being_edited && field->text() != text) field->setText(text);
    });
    return field;
}

void show_entries(QComboBox& combo, const std::vector<ListEntry>& entries) {
    const auto count = static_cast<int>(entries.size());
    while (combo.count() > count) combo.removeItem(combo.count() - 1);
    while (combo.count() < count) combo.addItem({});
    const auto* items = qobject_cast<QStandardItemModel*>(combo.model());
    int current = -1;
    for (int row = 0; row < count; ++row) {
        const ListEntry& entry = entries[static_cast<std::size_t>(row)];
        QStandardItem* item = items->item(row);
        item->setText(entry.title);
        item->setToolTip(plain_tooltip(entry.tooltip));
        if (item->isEnabled() != entry.enabled) item->setEnabled(entry.enabled);
        if (entry.current && current < 0) current = row;
    }
    if (combo.currentIndex() != current) combo.setCurrentIndex(current);
}

}  // namespace

void keep_showing(LiveModel& model, QObject* owner, const std::function<void()>& show) {
    QObject::connect(&model, &LiveModel::settings_changed, owner, show);
    QObject::connect(&model, &LiveModel::refreshed, owner, show);
    show();
}

QLineEdit* option_field(LiveModel& model, const std::string& name, const QString& placeholder) {
    const Option& option = option_named(name);
    QLineEdit* field = text_field(
        model,
        [&model, &option] {
            QStringList values;
            for (const std::string& value : split_values(option.print(model.settings())))
                values << to_qt(value);
            return values.join("; ");
        },
        [name, &option](Settings& settings, const QString& text) {
            std::vector<std::string> values;
            for (const QString& value : option.per_channel ? text.split(';') : QStringList{text})
                values.push_back(value.trimmed().toStdString());
            settings = with_options(settings, {{name, joined_values(values)}});
        });
    field->setPlaceholderText(placeholder);
    return field;
}

QLineEdit* number_field(LiveModel& model, std::function<std::optional<double>()> get, Setter<double> set) {
    return text_field(
        model,
        [get = std::move(get)] {
            const auto value = get();
            return value && std::isfinite(*value) ? number_text(*value) : QString();
        },
        [set = std::move(set)](Settings& settings, const QString& text) {
            bool is_number = false;
            const double value = text.toDouble(&is_number);
            if (!is_number || !std::isfinite(value)) {
                throw UsageError("\"" + text.toStdString() + "\" is not a number. Write it like 12.5.");
            }
            set(settings, value);
            check_settings(settings);
        });
}

QSpinBox* count_field(LiveModel& model, int least, int most, std::function<int()> get, Setter<int> set) {
    auto* field = new QSpinBox;
    field->setRange(least, most);
    field->setKeyboardTracking(false);
    QObject::connect(field, &QSpinBox::valueChanged, field, [&model, set = std::move(set)](int value) {
        model.edit([&](Settings& settings) { set(settings, value); });
    });
    keep_showing(model, field, [field, get = std::move(get)] {
        const QSignalBlocker quiet(field);
        if (field->value() != get()) field->setValue(get());
    });
    return field;
}

QCheckBox* switch_field(LiveModel& model, const QString& text, std::function<bool()> get, Setter<bool> set) {
    auto* box = new QCheckBox(text);
    QObject::connect(box, &QCheckBox::clicked, box, [&model, set = std::move(set)](bool on) {
        model.edit([&](Settings& settings) { set(settings, on); });
    });
    keep_showing(model, box, [box, get = std::move(get)] { box->setChecked(get()); });
    return box;
}

QComboBox* list_field(LiveModel& model, std::function<std::vector<ListEntry>()> entries) {
    QComboBox* combo = make_combo();
    const auto shown = std::make_shared<std::vector<ListEntry>>();
    QObject::connect(combo, &QComboBox::activated, combo, [shown](int row) {
        // A copy: the list is made anew while this runs.
        if (const auto choose = shown->at(static_cast<std::size_t>(row)).choose) choose();
    });
    keep_showing(model, combo, [combo, shown, entries = std::move(entries)] {
        if (combo->view()->isVisible()) return;
        *shown = entries();
        show_entries(*combo, *shown);
    });
    return combo;
}

void show_row(QFormLayout* form, QWidget* field, bool shown) {
    if (form->isRowVisible(field) != shown) form->setRowVisible(field, shown);
}

QString file_title(const std::string& path) {
    return to_qt(path).section('/', -1, -1, QString::SectionSkipEmpty);
}

}  // namespace ringscope::ui
