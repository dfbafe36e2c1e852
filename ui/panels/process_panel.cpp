#include <QAction>
#include <QComboBox>
#include <QDateTime>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

#include "core/base/folders.h"
#include "core/experiment/saving.h"
#include "core/settings/option_table.h"
#include "ui/panels/panels.h"
#include "ui/widgets/form.h"
#include "ui/widgets/setting_controls.h"

namespace ringscope::ui {
namespace {

using ReferenceKind = ReferenceSettings::Kind;

constexpr int frames_in_a_correction = 32;
constexpr int usual_baseline_frames = static_cast<int>(reference_length.usual);
constexpr const char* image_file_filter = "Images and stacks (*.tif *.tiff *.stk *.png)";

void set_option(LiveModel& model, const std::string& name, const std::string& text) {
    model.edit([&](Settings& settings) { settings = with_options(settings, {{name, text}}); });
}

/// A field that takes the values that `parameter` allows, which are whole numbers.
QSpinBox* parameter_field(LiveModel& model, const Parameter& parameter, std::function<int()> get,
                          const Setter<int>& set) {
    const bool odd = parameter.kind == Parameter::Kind::odd;
    QSpinBox* field = count_field(
        model, static_cast<int>(parameter.least), static_cast<int>(parameter.most), std::move(get),
        [set, odd](Settings& settings, int value) { set(settings, odd ? value | 1 : value); });
    field->setSingleStep(odd ? 2 : 1);
    field->setSuffix(" " + to_qt(parameter.unit));
    return field;
}

/// The row of a step that does nothing while its parameter is 1.
void add_count_row(LiveModel& model, QFormLayout* form, const Parameter& parameter,
                   int ProcessSettings::*count) {
    QSpinBox* field = parameter_field(
        model, parameter, [&model, count] { return model.settings().process.*count; },
        [count](Settings& settings, int value) { settings.process.*count = value; });
    field->setSpecialValueText("Off");
    add_row(form, to_qt(parameter.title), field, to_qt(parameter.help));
}

std::vector<ListEntry> operation_entries(LiveModel& model) {
    std::vector<ListEntry> entries;
    for (const OperationInfo& operation : operations) {
        const auto choose = [&model, &operation] {
            if (model.settings().process.operation == operation.value) return;
            // Limits that suited the last operation would show the next one black or white.
            model.edit([&](Settings& settings) {
                settings = with_options(settings, {{"op", std::string(operation.name)},
                                                   {"range", ""},
                                                   {"threshold", ""},
                                                   {"histogram-range", ""}});
            });
        };
        entries.push_back({to_qt(operation.title), choose,
                           model.settings().process.operation == operation.value, to_qt(operation.help)});
    }
    return entries;
}

/// The reference that was chosen, or else the default that the stream took.
ReferenceSettings reference_in_use(const LiveModel& model) {
    const ProcessSettings& process = model.settings().process;
    if (process.reference) return *process.reference;
    if (!info_of(process.operation).prefers_baseline) return {};
    const auto& recipe = model.status().recipe;
    const bool known = recipe && recipe->reference.kind == Reference::Kind::first;
    return {ReferenceKind::first, known ? recipe->reference.count : usual_baseline_frames};
}

std::vector<ListEntry> reference_entries(Workspace& workspace) {
    LiveModel& model = workspace.model();
    const ReferenceSettings current = reference_in_use(model);
    const auto entry = [&](std::string_view title, const ReferenceSettings& reference,
                           std::string_view tooltip) {
        const bool chosen = current.kind == reference.kind;
        const auto choose = [&model, reference = chosen ? current : reference] {
            model.edit([&](Settings& settings) { settings.process.reference = reference; });
        };
        return ListEntry{to_qt(title), choose, chosen, to_qt(tooltip)};
    };
    std::vector<ListEntry> entries{
        entry(lag_reference.title, {}, lag_reference.help),
        entry(mean_reference.title, {ReferenceKind::mean, usual_baseline_frames}, mean_reference.help),
        entry(first_reference.title, {ReferenceKind::first, usual_baseline_frames}, first_reference.help)};
    const auto& source = model.status().source;
    const std::int64_t last = std::min<std::int64_t>(source ? source->frames.value_or(10) : 10, 10) - 1;
    entries.push_back(entry("Mean of chosen frames", {ReferenceKind::frames, 1, 0, last},
                            "Files only. Type the frames, or drag across the traces"));
    entries.back().enabled = source && source->seekable;
    if (current.kind == ReferenceKind::file) {
        entries.push_back({file_title(current.file), {}, true, to_qt(current.file)});
    }
    entries.push_back({"An image file…", [&workspace, &model] {
                           const auto path = workspace.ask_open_path("Load a reference", image_file_filter);
                           if (path) set_option(model, "reference", *path);
                       }});
    return entries;
}

QWidget* chosen_frames_field(LiveModel& model) {
    const auto end_field = [&model](std::int64_t ReferenceSettings::*end, const QString& tooltip) {
        QSpinBox* field = count_field(
            model, 0, 99'999'999, [&model, end] { return static_cast<int>(reference_in_use(model).*end); },
            [end](Settings& settings, int frame) {
                ReferenceSettings& reference = settings.process.reference.value();
                reference.first_frame = std::min<std::int64_t>(reference.first_frame, frame);
                reference.last_frame = std::max<std::int64_t>(reference.last_frame, frame);
                reference.*end = frame;
            });
        field->setToolTip(plain_tooltip(tooltip));
        field->setMinimumWidth(50);
        return field;
    };
    return side_by_side(
        {end_field(&ReferenceSettings::first_frame, "The first frame of the baseline, from 0"),
         end_field(&ReferenceSettings::last_frame, "The last frame of the baseline")});
}

/// A file's baseline is named by its frames, so that the view, the plot and every export agree on it.
void set_baseline(LiveModel& model) {
    const ReferenceSettings used = reference_in_use(model);
    const auto& source = model.status().source;
    ReferenceSettings reference{ReferenceKind::first, usual_baseline_frames};
    if (source && source->seekable && source->frames && model.measurements()) {
        const std::int64_t length = used.kind == ReferenceKind::first ? used.count
                                    : used.kind == ReferenceKind::frames
                                        ? used.last_frame - used.first_frame + 1
                                        : usual_baseline_frames;
        const std::int64_t last = std::min(model.measurements()->stamp.number + length, *source->frames) - 1;
        reference = {.kind = ReferenceKind::frames,
                     .first_frame = std::max<std::int64_t>(last - length + 1, 0),
                     .last_frame = last};
    } else if (used.kind == ReferenceKind::first) {
        return model.stream().player().restart_baseline();
    }
    model.edit([&](Settings& settings) { settings.process.reference = reference; });
}

QAction* add_set_baseline(Workspace& workspace) {
    LiveModel& model = workspace.model();
    QAction* action =
        add_action(workspace.menu(Menu::process), "Set &baseline", Qt::Key_B,
                   "Take the next frames as the resting state that later ones are compared with",
                   [&model] { set_baseline(model); });
    keep_showing(model, action, [&model, action] {
        action->setEnabled(info_of(model.settings().process.operation).uses_reference);
    });
    return action;
}

void add_reference_rows(Workspace& workspace, QFormLayout* form) {
    LiveModel& model = workspace.model();
    QComboBox* kind = list_field(model, [&workspace] { return reference_entries(workspace); });
    add_row(form, "Reference", kind, "What each frame is compared with");
    QSpinBox* count = count_field(
        model, 1, max_history_frames, [&model] { return reference_in_use(model).count; },
        [&model](Settings& settings, int frames) {
            settings.process.reference = ReferenceSettings{reference_in_use(model).kind, frames};
        });
    count->setToolTip(plain_tooltip("How many frames back, or how many frames are averaged"));
    QAction* set_baseline = add_set_baseline(workspace);
    QPushButton* button = make_button("Set baseline", {}, [set_baseline] { set_baseline->trigger(); });
    button->setToolTip(set_baseline->toolTip());
    QWidget* counted = side_by_side({count, button});
    add_row(form, to_qt(reference_length.title), counted, to_qt(reference_length.help));
    QWidget* chosen = chosen_frames_field(model);
    add_row(form, "From, to", chosen, "The frames that make the baseline, both included");
    keep_showing(model, form, [&model, form, kind, counted, chosen] {
        const bool used = info_of(model.settings().process.operation).uses_reference;
        const ReferenceKind now = reference_in_use(model).kind;
        show_row(form, kind, used);
        show_row(form, counted, used && now != ReferenceKind::frames && now != ReferenceKind::file);
        show_row(form, chosen, used && now == ReferenceKind::frames);
    });
}

/// Each operation that has a window gets a row, which shows while that operation is chosen.
void add_window_rows(LiveModel& model, QFormLayout* form) {
    const ProcessSettings& process = model.settings().process;
    for (const OperationInfo& operation : operations) {
        if (!operation.parameter) continue;
        QSpinBox* field = parameter_field(
            model, *operation.parameter,
            [&process, &operation] { return process.window.value_or(operation.default_window); },
            [](Settings& settings, int window) { settings.process.window = window; });
        add_row(form, to_qt(operation.parameter->title), field, to_qt(operation.parameter->help));
        keep_showing(model, form, [&process, &operation, form, field] {
            show_row(form, field, process.operation == operation.value);
        });
    }
}

std::vector<ListEntry> filter_entries(LiveModel& model) {
    const std::optional<ChosenStep>& current = model.settings().process.filter;
    std::vector<ListEntry> entries{{"None", [&model] { set_option(model, "filter", {}); }, !current}};
    for (const StepInfo& filter : filters) {
        const bool chosen = current && current->info == &filter;
        const ChosenStep step = chosen ? *current : ChosenStep{&filter, filter.parameter->usual};
        entries.push_back({to_qt(filter.title),
                           [&model, step] { set_option(model, "filter", text_of(step)); }, chosen,
                           to_qt(filter.help)});
    }
    return entries;
}

/// The row for one filter's parameter, which shows while that filter is chosen.
void add_filter_parameter_row(LiveModel& model, QFormLayout* form, const StepInfo& filter) {
    const Parameter& parameter = *filter.parameter;
    const std::optional<ChosenStep>& current = model.settings().process.filter;
    const auto is_chosen = [&current, &filter] { return current && current->info == &filter; };
    const auto get = [&current, &parameter, is_chosen] {
        return is_chosen() ? current->value : parameter.usual;
    };
    const auto set = [&filter](Settings& settings, double value) {
        settings.process.filter = {&filter, value};
    };
    QWidget* field = nullptr;
    if (parameter.kind == Parameter::Kind::real) {
        field = number_field(model, get, set);
    } else {
        field = parameter_field(
            model, parameter, [get] { return static_cast<int>(get()); }, set);
    }
    add_row(form, to_qt(parameter.title), field, to_qt(parameter.help));
    keep_showing(model, form, [form, field, is_chosen] { show_row(form, field, is_chosen()); });
}

/// `option` is "dark" or "flat".
void capture_correction(LiveModel& model, const std::string& option) {
    if (!model.attempt([] { std::filesystem::create_directories(data_folder()); })) return;
    const std::string when = QDateTime::currentDateTime().toString("_yyyy-MM-dd_HH-mm-ss-zzz").toStdString();
    const std::filesystem::path path = data_folder() / (option + when + ".tif");
    model.notify(
        Notice::Level::info,
        QString("Averaging %1 frames for the %2 frame…").arg(frames_in_a_correction).arg(to_qt(option)));
    save_mean(model.stream(), frames_in_a_correction, path, [&model, option, path] {
        model.post([&model, option, path] { set_option(model, option, path); });
    });
}

ListEntry files_in_use_entry(const std::vector<std::string>& files) {
    QStringList titles;
    QStringList paths;
    for (const std::string& file : files) {
        titles << file_title(file);
        paths << to_qt(file);
    }
    return {titles.join("; "), {}, true, paths.join('\n')};
}

void load_for_each_channel(Workspace& workspace, const std::string& option) {
    std::vector<std::string> files;
    for (int channel = 0; channel < workspace.model().settings().source.channel_count(); ++channel) {
        const QString title = QString("Load the %1 frame of channel %2").arg(to_qt(option)).arg(channel);
        const auto path = workspace.ask_open_path(title, image_file_filter);
        if (!path) return;
        files.push_back(*path);
    }
    set_option(workspace.model(), option, joined_values(files));
}

QWidget* correction_field(Workspace& workspace, const std::string& option, const QString& before_capture) {
    LiveModel& model = workspace.model();
    QComboBox* file = list_field(model, [&workspace, &model, option] {
        const std::string current = option_named(option).print(model.settings());
        std::vector<ListEntry> entries{
            {"None", [&model, option] { set_option(model, option, {}); }, current.empty()}};
        if (!current.empty()) entries.push_back(files_in_use_entry(split_values(current)));
        entries.push_back({"Load a file…", [&workspace, &model, option] {
                               const auto path = workspace.ask_open_path("Load a " + to_qt(option) + " frame",
                                                                         image_file_filter);
                               if (path) set_option(model, option, *path);
                           }});
        if (model.settings().source.channel_count() > 1) {
            entries.push_back({"Load a file for each channel…",
                               [&workspace, option] { load_for_each_channel(workspace, option); }});
        }
        return entries;
    });
    file->setToolTip(plain_tooltip("The image in use. A stack is averaged"));
    QPushButton* capture = make_button(
        "Capture",
        before_capture +
            QString(", then click: the next %1 frames are averaged and saved").arg(frames_in_a_correction),
        [&model, option] { capture_correction(model, option); });
    capture->setAccessibleName("Capture " + to_qt(option));
    keep_showing(model, capture, [&model, capture] {
        capture->setEnabled(model.status().source && model.status().source->live);
    });
    return side_by_side({file, capture});
}

void add_correction_section(Workspace& workspace, QWidget* panel) {
    LiveModel& model = workspace.model();
    QFormLayout* form = add_section(panel, "Before the operation");
    add_row(form, "Crop", option_field(model, "crop", "Whole frame"),
            "The part to process, as X,Y,WIDTH,HEIGHT. You can also drag it with the crop tool");
    add_row(form, "Dark frame", correction_field(workspace, "dark", "Block all light"),
            "What the camera gives with no light. It is subtracted from every frame");
    add_row(form, "Offset", option_field(model, "offset", "None"),
            "One number to subtract in place of a dark frame, such as the camera's offset or the background. "
            "Channels may each have their own, as in 100; 110");
    add_row(form, "Flat field", correction_field(workspace, "flat", "Show an evenly lit, empty field"),
            "An image of an even sample. Dividing by it evens out the illumination");
    add_count_row(model, form, bin_side, &ProcessSettings::bin);
    add_row(form, "Filter", list_field(model, [&model] { return filter_entries(model); }),
            "Smooths each frame by mixing neighbouring pixels");
    for (const StepInfo& filter : filters) add_filter_parameter_row(model, form, filter);
    add_count_row(model, form, *average_step.parameter, &ProcessSettings::average);
}

}  // namespace

void install_process_panel(Workspace& workspace) {
    LiveModel& model = workspace.model();
    auto* panel = new QWidget;
    QFormLayout* form = add_section(panel, {});
    add_row(form, "Operation", list_field(model, [&model] { return operation_entries(model); }),
            "What is computed from each frame");
    add_reference_rows(workspace, form);
    add_window_rows(model, form);
    add_correction_section(workspace, panel);
    workspace.add_to_tab(SideTab::process, panel);
}

}  // namespace ringscope::ui
