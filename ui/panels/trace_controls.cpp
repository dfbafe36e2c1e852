#include "ui/panels/trace_controls.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

#include <algorithm>

#include "core/experiment/saving.h"
#include "core/traces/trace_rules.h"
#include "ui/widgets/form.h"
#include "ui/widgets/setting_controls.h"

namespace ringscope::ui {
namespace {

using BaselineKind = TraceBaseline::Kind;

std::vector<ListEntry> background_entries(LiveModel& model) {
    const Settings& settings = model.settings();
    std::vector<ListEntry> entries;
    const auto add = [&](const QString& title, const std::string& name) {
        const auto choose = [&model, name] {
            model.edit([&](Settings& edited) { edited.process.background = name; });
        };
        entries.push_back({title, choose, settings.process.background == name});
    };
    add("None", {});
    for (const Roi& roi : settings.rois) add(to_qt(roi.name), roi.name);
    return entries;
}

/// Deleting an ROI is easy to do without thinking of what it was used for.
void tell_when_background_is_deleted(LiveModel& model, QObject* owner) {
    const auto compare = [&model, name = model.settings().process.background,
                          location = model.settings().source.location]() mutable {
        const Settings& now = model.settings();
        const bool is_deleted = !name.empty() && now.process.background.empty() && !now.replay &&
                                now.source.location == location &&
                                std::ranges::count(now.rois, name, &Roi::name) == 0;
        if (is_deleted)
            model.notify(Notice::Level::warning,
                         "The background ROI is gone, so nothing is subtracted any more.");
        name = now.process.background;
        location = now.source.location;
    };
    QObject::connect(&model, &LiveModel::settings_changed, owner, compare);
}

std::vector<ListEntry> trace_baseline_entries(LiveModel& model) {
    const std::optional<TraceBaseline> current = model.settings().traces.baseline;
    const auto entry = [&](const QString& title, std::optional<BaselineKind> kind, const QString& tooltip) {
        const bool chosen = current ? current->kind == kind : !kind;
        std::optional<TraceBaseline> baseline;
        if (kind) {
            const bool keeps_numbers =
                current && (current->kind == BaselineKind::first) == (kind == BaselineKind::first);
            baseline = keeps_numbers ? *current : TraceBaseline{};
            baseline->kind = *kind;
            if (!keeps_numbers && kind == BaselineKind::first)
                baseline->frames = static_cast<int>(reference_length.usual);
        }
        const auto choose = [&model, baseline] {
            model.edit([&](Settings& settings) { settings.traces.baseline = baseline; });
        };
        return ListEntry{title, choose, chosen, tooltip};
    };
    const bool is_flow = trace_scale(model.settings()) == TraceScale::percent;
    std::vector<ListEntry> entries{
        is_flow ? entry("None", {}, "The traces are relative flow, 1/K²")
                : entry("The reference", {}, "The traces have the same baseline as the image"),
        entry("First frames", BaselineKind::first, "The mean of each trace's first frames, at rest"),
        entry("Running percentile", BaselineKind::percentile,
              "A low percentile of each trace's recent frames. It follows bleaching, and events hardly move "
              "it"),
        entry(
            "Centred percentile", BaselineKind::centred,
            "Files only. The same over the frames on both sides, so that it does not lag behind bleaching")};
    entries.back().enabled = model.status().source && !model.status().source->live;
    return entries;
}

void add_trace_baseline_rows(LiveModel& model, QFormLayout* form) {
    const auto shown = [&model] { return model.settings().traces.baseline.value_or(TraceBaseline{}); };
    QComboBox* kind = list_field(model, [&model] { return trace_baseline_entries(model); });
    add_row(form, "Baseline", kind,
            "What each trace is compared with. The image keeps its reference, and flow becomes a percentage");
    QLineEdit* percentile = number_field(
        model, [shown] { return shown().percentile; },
        [](Settings& settings, double value) { settings.traces.baseline.value().percentile = value; });
    add_row(form, "Percentile", percentile,
            "From 0 to 100. Choose a lower one for cells that are often active");
    QSpinBox* frames = count_field(
        model, 1, TraceBaseline::most_frames, [shown] { return shown().frames; },
        [](Settings& settings, int count) { settings.traces.baseline.value().frames = count; });
    frames->setSuffix(" frames");
    add_row(form, "Over", frames,
            "How many frames make the baseline. For a percentile, many times an event's length");
    QPushButton* again =
        make_button("Take the baseline again", {}, [&model] { model.stream().player().restart_baseline(); });
    add_row(form, {}, again, "Take the next frames as the resting state that the traces are compared with");

    keep_showing(model, form, [&model, form, kind, percentile, frames, again] {
        const std::optional<TraceBaseline> used = baseline_in_use(model.settings());
        const bool is_first = used && used->kind == BaselineKind::first;
        // One that is set stays in view, so that it can be turned off.
        show_row(form, kind,
                 trace_scale(model.settings()) != TraceScale::none || model.settings().traces.baseline);
        show_row(form, percentile, used && !is_first);
        show_row(form, frames, used.has_value());
        show_row(form, again, is_first && model.status().source && model.status().source->live);
    });
}

void add_event_export(Workspace& workspace, TraceTable table, const QString& title, const QString& ending,
                      const QString& tooltip) {
    add_action(workspace.menu(Menu::exports), title, {},
               tooltip + ": for the whole of a file, or live, since the processing last changed",
               [&workspace, table, ending] {
                   const auto path = workspace.ask_save_path("Export", "Tables (*.csv)", ending);
                   if (path) save_traces(workspace.model().stream(), *path, true, table);
               });
}

}  // namespace

void install_trace_controls(Workspace& workspace) {
    LiveModel& model = workspace.model();
    auto* panel = new QWidget;
    QFormLayout* form = add_section(panel, "Traces and events");
    tell_when_background_is_deleted(model, panel);
    add_row(form, "Background ROI", list_field(model, [&model] { return background_entries(model); }),
            "An ROI on a patch with no cells. In every frame, its mean is subtracted from every pixel");
    add_row(form, "Neuropil", option_field(model, "neuropil", "Off"),
            "This share of the mean of a ring around each ROI is subtracted from its trace. 0.7 is usual for "
            "two-photon imaging");
    add_trace_baseline_rows(model, form);
    add_row(
        form, "Event threshold", option_field(model, "event-threshold", "Automatic"),
        "How far a peak must stand out, in the trace's units. Automatic is three times the noise, or a tenth "
        "of the trace's range if that is more");
    add_row(form, {},
            switch_field(
                model, "Skip repeated frames", [&model] { return model.settings().process.skip_repeats; },
                [](Settings& settings, bool on) { settings.process.skip_repeats = on; }),
            "Leave out each frame that is exactly the same as the one before. A recording still has them");
    workspace.add_to_tab(SideTab::process, panel);

    add_event_export(workspace, TraceTable::events, "Export e&vents…", "_events.csv",
                     "Save the time, height and width of every peak of the traces");
    add_event_export(workspace, TraceTable::summary, "Export s&ummary…", "_summary.csv",
                     "Save each ROI's area, noise and rate of events");
}

}  // namespace ringscope::ui
