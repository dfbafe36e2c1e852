#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

#include <cmath>

#include "core/settings/merged_channels.h"
#include "core/settings/option_table.h"
#include "core/settings/per_channel.h"
#include "ui/panels/lut_field.h"
#include "ui/panels/panels.h"
#include "ui/view/remarks.h"
#include "ui/widgets/form.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/setting_controls.h"

namespace ringscope::ui {
namespace {

/// The limits in use, with Otsu's open upper end closed at the brightest value there can be.
Range threshold_in_use(const LiveModel& model) {
    const DisplaySettings& display = model.settings().display;
    const auto& frame = model.measurements();
    if (display.threshold_mode == ThresholdMode::fixed || !frame) return display.threshold;
    const double lo = frame->threshold ? frame->threshold->lo : (frame->range.lo + frame->range.hi) / 2;
    const auto sensor = frame->format.pixel.sensor_range();
    return {sensor ? std::ceil(lo) : lo, sensor ? sensor->hi : 1e30};
}

QLineEdit* threshold_limit_field(LiveModel& model, double Range::*limit, const QString& tooltip) {
    QLineEdit* field = number_field(
        model, [&model, limit] { return threshold_in_use(model).*limit; },
        [&model, limit](Settings& settings, double value) {
            settings.display.threshold = threshold_in_use(model);
            settings.display.threshold.*limit = value;
            settings.display.threshold_mode = ThresholdMode::fixed;
        });
    field->setAccessibleName(limit == &Range::lo ? "Lower threshold" : "Upper threshold");
    field->setToolTip(plain_tooltip(tooltip));
    return field;
}

std::vector<ListEntry> threshold_entries(LiveModel& model) {
    const auto entry = [&model](const QString& title, ThresholdMode mode) {
        const auto choose = [&model, mode] {
            model.edit([&](Settings& settings) {
                settings.display.threshold = mode == ThresholdMode::fixed ? threshold_in_use(model) : Range{};
                settings.display.threshold_mode = mode;
            });
        };
        return ListEntry{title, choose, model.settings().display.threshold_mode == mode};
    };
    return {entry("Off", ThresholdMode::off), entry("Automatic (Otsu)", ThresholdMode::otsu),
            entry("Between limits", ThresholdMode::fixed)};
}

void add_threshold_section(LiveModel& model, QWidget* panel) {
    QFormLayout* form = add_section(panel, "Threshold");
    add_row(form, "Method", list_field(model, [&model] { return threshold_entries(model); }),
            "Tints the pixels between two values red, and measures their area. Otsu finds the bright objects "
            "as ImageJ does; Auto contrast finds them anew");
    QWidget* limits =
        side_by_side({threshold_limit_field(model, &Range::lo, "The lowest value that counts"),
                      threshold_limit_field(model, &Range::hi, "The highest value that counts")});
    add_row(form, "Limits", limits, "The values that count, both ends included");
    QLabel* area = make_note({}, Tone::normal);
    add_row(form, "Area", area, "How much of the image lies within the threshold");
    keep_showing(model, panel, [&model, form, limits, area] {
        const bool on = model.settings().display.threshold_mode != ThresholdMode::off;
        show_row(form, limits, on);
        show_row(form, area, on);
        area->setText(threshold_area_text(model));
    });
}

void add_side_by_side_action(Workspace& workspace) {
    LiveModel& model = workspace.model();
    QAction* action =
        add_action(workspace.menu(Menu::process), "&Raw beside processed", Qt::Key_S,
                   "Show the camera's own image too, for instance to draw around resting cells", [&model] {
                       model.edit([](Settings& settings) {
                           settings.display.side_by_side = !settings.display.side_by_side;
                       });
                   });
    action->setCheckable(true);
    action->setIcon(icon(Icon::side_by_side));
    action->setIconVisibleInMenu(false);
    workspace.add_to_toolbar(ToolbarGroup::view, action);
    keep_showing(model, action,
                 [&model, action] { action->setChecked(model.settings().display.side_by_side); });
}

}  // namespace

void install_display_panel(Workspace& workspace) {
    LiveModel& model = workspace.model();
    const DisplaySettings& display = model.settings().display;
    const auto add_switch = [&](QFormLayout* form, const QString& text, bool DisplaySettings::*flag,
                                const QString& tooltip) {
        add_row(form, {},
                switch_field(
                    model, text, [&display, flag] { return display.*flag; },
                    [flag](Settings& settings, bool on) { settings.display.*flag = on; }),
                tooltip);
    };
    auto* panel = new QWidget;
    QFormLayout* form = add_section(panel, "Colours");
    QComboBox* lut = lut_field(workspace, 0);
    add_row(form, "LUT", lut, "The colours that stand for values. They change no measurement");
    // In a merge, each channel has its own beside its histogram.
    keep_showing(model, form,
                 [&model, form, lut] { show_row(form, lut, merged_channels(model.settings()) == 1); });
    add_row(form, "Gamma", option_field(model, "gamma", "1"),
            "Below 1 brings out dim structures; above 1 favours bright ones");
    add_row(form, "Histogram", option_field(model, "histogram-range", "Zoomed to the data"),
            "The values that the histogram spans, as LOW:HIGH, for example 0:4095");
    add_row(form, {},
            switch_field(
                model, "Contrast follows the image", [&model] { return contrast_follows(model.settings()); },
                [](Settings& settings, bool on) {
                    settings = with_options(settings, {{"range", on ? "follow" : ""}});
                }),
            "Keeps adjusting the contrast. Good for focusing, but it makes rest look like activity");
    add_switch(
        form, "Mark saturated pixels", &DisplaySettings::mark_saturated,
        "Paints pixels at the saturation level cyan. Their true brightness is unknown: use less light");
    add_row(form, "Saturation level", option_field(model, "saturation", "The format's largest"),
            "Raw values from this one up count as saturated. Many cameras stop below 65535 in a 16-bit "
            "format, for example at 4095 or 65520");
    add_switch(form, "Raw beside processed", &DisplaySettings::side_by_side,
               "Shows the camera's own image on the left and the processed one on the right");
    add_threshold_section(model, panel);
    add_side_by_side_action(workspace);
    workspace.add_to_tab(SideTab::display, panel);
}

}  // namespace ringscope::ui
