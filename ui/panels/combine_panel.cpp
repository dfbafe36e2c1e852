#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

#include "core/settings/option_table.h"
#include "core/settings/per_channel.h"
#include "ui/panels/panels.h"
#include "ui/widgets/form.h"
#include "ui/widgets/setting_controls.h"

namespace ringscope::ui {
namespace {

void choose_combination(Settings& settings, Combination combination) {
    using Kind = ReferenceSettings::Kind;
    if (settings.process.combination == combination) return;
    // What suited one kind of picture would show the next black or white.
    OptionValues values{{"combine", std::string(name_in(combinations, combination))},
                        {"range", ""},
                        {"lut", ""},
                        {"threshold", ""},
                        {"histogram-range", ""}};
    if (combination == Combination::regress) {
        values.push_back({"op", "dff"});
        const Kind kind = settings.process.reference.value_or(ReferenceSettings{}).kind;
        if (kind != Kind::first && kind != Kind::frames) values.push_back({"reference", ""});
    }
    settings = with_options(settings, values);
}

std::vector<ListEntry> combination_entries(LiveModel& model) {
    const auto entry = [&model](const QString& title, Combination combination, const QString& tooltip) {
        const Settings& now = model.settings();
        return ListEntry{
            title,
            [&model, combination] {
                model.edit([&](Settings& settings) { choose_combination(settings, combination); });
            },
            now.process.combination == combination, tooltip,
            combination == Combination::merge || now.source.channel_count() == 2};
    };
    return {entry("Merge", Combination::merge, "Each channel in its own colour"),
            entry("Ratio 0 / 1", Combination::ratio, "Channel 0 divided by channel 1, as for FRET or Fura-2"),
            entry("Regress 1 out of 0", Combination::regress,
                  "The ΔF/F of channel 0, less what channel 1 predicts of it, such as the blood signal")};
}

/// The shifts in use for the later channels, whether typed or measured.
std::vector<ChannelShift> shifts_in_use(const LiveModel& model) {
    const auto& recipe = model.status().recipe;
    if (!recipe || recipe->alignment.empty()) return {ChannelShift{}};
    return {recipe->alignment.begin() + 1, recipe->alignment.end()};
}

std::vector<ListEntry> alignment_entries(LiveModel& model) {
    const std::optional<Alignment>& now = model.settings().process.alignment;
    const auto use = [&model](const std::optional<Alignment>& alignment) {
        return [&model, alignment] {
            model.edit([&](Settings& settings) { settings.process.alignment = alignment; });
        };
    };
    return {{"Off", use(std::nullopt), !now},
            {"Measured", use(Alignment{}), now && now->typed.empty(),
             "Matches the channels once. They must show the same structures, such as beads"},
            {"Typed", use(Alignment{shifts_in_use(model)}), now && !now->typed.empty(),
             "Keeps the present shift, and lets you change it"}};
}

void add_alignment_rows(LiveModel& model, QFormLayout* form) {
    add_row(form, "Align", list_field(model, [&model] { return alignment_entries(model); }),
            "Moves the later channels onto channel 0, by a fraction of a pixel if need be");
    const QString meaning = "How far the later channels are moved, in pixels to the right and down, as DX,DY";
    QLineEdit* typed = option_field(model, "align", "DX,DY");
    add_row(form, "Shift", typed, meaning);
    QLabel* measured = make_note({}, Tone::normal);
    measured->setTextInteractionFlags(Qt::TextSelectableByMouse);
    add_row(form, "Measured", measured, meaning);
    keep_showing(model, form, [&model, form, typed, measured] {
        const std::optional<Alignment>& alignment = model.settings().process.alignment;
        show_row(form, typed, alignment && !alignment->typed.empty());
        show_row(form, measured, alignment && alignment->typed.empty());
        measured->setText(to_qt(text_of(Alignment{shifts_in_use(model)})) + " pixels");
    });
}

}  // namespace

void install_combine_panel(Workspace& workspace) {
    LiveModel& model = workspace.model();
    auto* panel = new QWidget;
    QFormLayout* form = add_section(panel, {});
    add_row(form, "Combine", list_field(model, [&model] { return combination_entries(model); }),
            "How the channels make one picture");
    QLineEdit* floor = option_field(model, "ratio-floor", "0");
    add_row(
        form, "Ratio floor", floor,
        "No ratio is taken where channel 1, after its corrections, is this or less. It hides the background");
    QCheckBox* brightness = switch_field(
        model, "Dim where the channels are dark",
        [&model] { return model.settings().display.ratio_brightness; },
        [](Settings& settings, bool on) { settings.display.ratio_brightness = on; });
    add_row(
        form, {}, brightness,
        "The colour shows the ratio, and its brightness the sum of the two channels. It changes no value");
    add_alignment_rows(model, form);
    workspace.add_to_tab(SideTab::process, panel);
    keep_showing(model, panel, [&model, panel, form, floor, brightness] {
        panel->setHidden(model.settings().source.channel_count() == 1);
        const bool is_ratio = model.settings().process.combination == Combination::ratio;
        show_row(form, floor, is_ratio);
        show_row(form, brightness, is_ratio);
    });
}

}  // namespace ringscope::ui
