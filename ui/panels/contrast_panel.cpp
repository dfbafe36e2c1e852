#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "core/settings/merged_channels.h"
#include "core/settings/option_table.h"
#include "core/settings/per_channel.h"
#include "ui/panels/histogram_view.h"
#include "ui/panels/lut_field.h"
#include "ui/panels/panels.h"
#include "ui/widgets/form.h"
#include "ui/widgets/setting_controls.h"

namespace ringscope::ui {
namespace {

constexpr int channel_histogram_height = 58;

/// `of` ends the field's name, such as " of channel 1".
QLineEdit* range_limit_field(LiveModel& model, int channel, double Range::*limit, const QString& of = {}) {
    QLineEdit* field = number_field(
        model,
        [&model, channel, limit] {
            const auto range = display_range(model, channel);
            return range ? std::optional(*range.*limit) : std::nullopt;
        },
        [&model, channel, limit](Settings& settings, double value) {
            Range range = display_range(model, channel).value_or(Range{value, value});
            range.*limit = value;
            set_range_of(settings, channel, {RangeMode::fixed, range});
        });
    const bool is_lower = limit == &Range::lo;
    field->setAccessibleName((is_lower ? "Display minimum" : "Display maximum") + of);
    field->setToolTip(plain_tooltip(is_lower ? "Values at or below this get the first colour"
                                             : "Values at or above this get the last colour"));
    return field;
}

QString statistics_text(const Measurements& frame) {
    if (frame.channels.size() > 1) {
        QStringList means;
        for (const auto& channel : frame.channels)
            means << (channel.statistics.mean ? number_text(*channel.statistics.mean, 4) : "none");
        return (frame.merged.empty() ? "Mean red, green, blue: " : "Means: ") + means.join(", ");
    }
    if (frame.channels.empty() || !frame.channels.front().statistics.mean) return "No pixel has a value";
    const Statistics& all = frame.channels.front().statistics;
    return QString("Mean %1 ± %2, from %3 to %4")
        .arg(number_text(*all.mean, 4), number_text(*all.std, 3), number_text(*all.min, 3),
             number_text(*all.max, 3));
}

HistogramView* make_histogram(LiveModel& model, int channel, QCheckBox* logarithmic) {
    auto* histogram = new HistogramView(model, channel);
    histogram->set_logarithmic(logarithmic->isChecked());
    QObject::connect(logarithmic, &QCheckBox::toggled, histogram, &HistogramView::set_logarithmic);
    return histogram;
}

/// One channel of a merge: its switch, its colour, its range and its histogram.
QWidget* make_channel_contrast(Workspace& workspace, int channel, QCheckBox* logarithmic) {
    LiveModel& model = workspace.model();
    const QString of = QString(" of channel %1").arg(channel);
    QCheckBox* shown = switch_field(
        model, QString::number(channel),
        [&model, channel] { return !model.settings().display.hidden_channels.contains(channel); },
        [channel](Settings& settings, bool on) {
            std::set<int>& hidden = settings.display.hidden_channels;
            hidden.erase(channel);
            if (!on) hidden.insert(channel);
        });
    shown->setAccessibleName(QString("Show channel %1").arg(channel));
    shown->setToolTip(plain_tooltip("Show this channel in the picture. It is measured either way"));
    QComboBox* lut = lut_field(workspace, channel);
    lut->setAccessibleName("Colour" + of);
    lut->setToolTip(plain_tooltip("This channel's colours. Those of all channels add up"));
    lut->setMinimumWidth(lut->fontMetrics().horizontalAdvance("Magenta") + 44);
    HistogramView* histogram = make_histogram(model, channel, logarithmic);
    histogram->setAccessibleName("Histogram chart" + of);
    histogram->setFixedHeight(channel_histogram_height);

    auto* block = new QWidget;
    QFormLayout* form = add_section(block, {});
    form->addRow(side_by_side({shown, lut, range_limit_field(model, channel, &Range::lo, of),
                               range_limit_field(model, channel, &Range::hi, of)}));
    form->addRow(histogram);
    return block;
}

/// A channel's controls are made when a merge first has that channel.
QWidget* make_merge_contrast(Workspace& workspace, QCheckBox* logarithmic) {
    auto* panel = new QWidget;
    QFormLayout* form = add_section(panel, {});
    const auto blocks = std::make_shared<std::vector<QWidget*>>();
    keep_showing(workspace.model(), panel, [&workspace, form, blocks, logarithmic] {
        const int channels = merged_channels(workspace.model().settings());
        while (channels > 1 && std::ssize(*blocks) < channels) {
            blocks->push_back(
                make_channel_contrast(workspace, static_cast<int>(blocks->size()), logarithmic));
            form->addRow(blocks->back());
        }
        for (int channel = 0; channel < std::ssize(*blocks); ++channel)
            show_row(form, (*blocks)[channel], channel < channels);
    });
    return panel;
}

QPushButton* make_auto_contrast_button(Workspace& workspace) {
    LiveModel& model = workspace.model();
    QAction* automatic = add_action(
        workspace.menu(Menu::process), "&Auto contrast", Qt::Key_A,
        "Fit the contrast to this image, as ImageJ's Enhance Contrast does, and then hold it", [&model] {
            model.edit(option_named("range").reset);
            model.stream().retake_contrast();
        });
    QPushButton* button = make_button("Auto", {}, [automatic] { automatic->trigger(); });
    button->setToolTip(automatic->toolTip());
    button->setAccessibleName("Auto contrast");
    button->setFixedWidth(button->fontMetrics().horizontalAdvance("Auto") + 26);
    return button;
}

}  // namespace

QWidget* make_contrast_panel(Workspace& workspace) {
    LiveModel& model = workspace.model();
    auto* logarithmic = new QCheckBox("Log");
    logarithmic->setToolTip(plain_tooltip("Count on a logarithmic scale, so that rare values can be seen"));
    logarithmic->setChecked(workspace.remembered("histogram/logarithmic", true).toBool());
    QObject::connect(logarithmic, &QCheckBox::toggled, logarithmic,
                     [&workspace](bool on) { workspace.remember("histogram/logarithmic", on); });
    HistogramView* histogram = make_histogram(model, 0, logarithmic);
    QWidget* merge = make_merge_contrast(workspace, logarithmic);
    QLineEdit* lo = range_limit_field(model, 0, &Range::lo);
    QLineEdit* hi = range_limit_field(model, 0, &Range::hi);

    auto* panel = new QWidget;
    QFormLayout* form = add_section(panel, {});
    form->addRow(histogram);
    form->addRow(merge);
    form->addRow(side_by_side({lo, hi, make_auto_contrast_button(workspace), logarithmic}));
    QLabel* statistics = make_note();
    statistics->setWordWrap(false);
    add_row(form, {}, statistics,
            "Mean ± standard deviation, lowest and highest value of the processed image");
    keep_showing(model, panel, [&model, form, histogram, merge, lo, hi, statistics] {
        const bool merges = merged_channels(model.settings()) > 1;
        show_row(form, merge, merges);
        show_row(form, histogram, !merges);
        for (QLineEdit* limit : {lo, hi}) limit->setHidden(merges);
        statistics->setText(model.measurements() ? statistics_text(*model.measurements()) : " ");
    });
    return panel;
}

}  // namespace ringscope::ui
