#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

#include "core/settings/channel_layout.h"
#include "core/sources/demo/demo_source.h"
#include "ui/panels/panels.h"
#include "ui/shell/open_files.h"
#include "ui/widgets/form.h"
#include "ui/widgets/setting_controls.h"

namespace ringscope::ui {
namespace {

std::vector<ListEntry> source_entries(Workspace& workspace) {
    LiveModel& model = workspace.model();
    std::string current = model.settings().source.location;
    if (current == "demo") current = demo_listings.front().location;
    std::vector<ListEntry> entries;
    bool listed = false;
    const auto add = [&](const QString& title, const std::string& location) {
        entries.push_back({title, [&model, location] { model.open({.location = location}); },
                           location == current, to_qt(location)});
        listed = listed || location == current;
    };
    for (const DemoListing& demo : demo_listings) add(to_qt(demo.title), std::string(demo.location));
    for (const QString& recent : recent_sources(workspace)) add(source_title(recent), recent.toStdString());
    if (!listed) add(source_title(to_qt(current)), current);
    return entries;
}

/// The rate of the camera's frames. That of the source counts sets.
std::optional<double> camera_fps(const LiveModel& model) {
    const auto& source = model.status().source;
    if (!source || !source->fps) return std::nullopt;
    const bool is_lit_in_turn = has_layout(model.settings().source, ChannelLayout::Kind::interleaved);
    return *source->fps * (is_lit_in_turn ? source->frames_per_set : 1);
}

/// Names the plane with the position, since `--position` alone counts the planes too in some formats.
void choose_shown(SourceSettings& settings, const SourceInfo& source, const ShownSeries& shown) {
    if (source.channels > 1 && !has_layout(settings, ChannelLayout::Kind::listed))
        settings.channel = shown.channel;
    settings.position = source.stages > 1 ? std::optional(shown.stage) : std::nullopt;
    if (source.planes > 1) settings.plane = shown.plane;
}

/// A choice among a file's channels, positions or planes, shown only where there are several.
void add_axis_row(LiveModel& model, QFormLayout* form, const QString& label, int SourceInfo::*count,
                  int ShownSeries::*axis, const QString& tooltip) {
    QComboBox* field = list_field(model, [&model, count, axis] {
        const SourceInfo source = model.status().source.value_or(SourceInfo{});
        std::vector<ListEntry> entries;
        for (int index = 0; index < source.*count; ++index) {
            const auto choose = [&model, axis, index] {
                const SourceInfo now = model.status().source.value_or(SourceInfo{});
                ShownSeries shown = now.shown;
                shown.*axis = index;
                model.edit([&](Settings& settings) { choose_shown(settings.source, now, shown); });
            };
            entries.push_back({QString::number(index), choose, source.shown.*axis == index});
        }
        return entries;
    });
    add_row(form, label, field, tooltip);
    keep_showing(model, field, [&model, form, field, count] {
        const auto& source = model.status().source;
        const bool is_listed = count == &SourceInfo::channels &&
                               has_layout(model.settings().source, ChannelLayout::Kind::listed);
        show_row(form, field, source && *source.*count > 1 && !is_listed);
    });
}

std::vector<ListEntry> demo_format_entries(LiveModel& model) {
    std::vector<ListEntry> entries;
    for (const auto& format : pixel_formats) {
        const auto choose = [&model, &format] {
            model.edit([&](Settings& settings) { settings.source.format = format.value; });
        };
        const auto& source = model.status().source;
        entries.push_back({to_qt(format.name), choose, source && source->format.pixel == format.value});
    }
    return entries;
}

void add_demo_rows(LiveModel& model, QFormLayout* form) {
    QLineEdit* size = option_field(model, "size", {});
    add_row(form, "Size", size,
            "The demo's frame size, as WIDTHxHEIGHT. Type your camera's to try this computer");
    QComboBox* format = list_field(model, [&model] { return demo_format_entries(model); });
    add_row(form, "Format", format, "The demo's kind of pixel: grey with so many bits, or colour");
    QLineEdit* rate = option_field(model, "fps", {});
    add_row(form, "Frames/s", rate, "The demo's frame rate. 0 runs it as fast as this computer can");
    keep_showing(model, form, [&model, form, size, format, rate] {
        const std::string& location = model.settings().source.location;
        const bool demo = location == "demo" || location.starts_with("demo:");
        for (QWidget* field : std::initializer_list<QWidget*>{size, format, rate})
            show_row(form, field, demo);
        if (const auto& source = model.status().source) {
            size->setPlaceholderText(
                QString("%1x%2").arg(source->format.size.width).arg(source->member_format().size.height));
            rate->setPlaceholderText(source->fps ? number_text(*camera_fps(model)) : QString());
        }
    });
}

}  // namespace

void install_source_panel(Workspace& workspace) {
    LiveModel& model = workspace.model();
    auto* panel = new QWidget;
    QFormLayout* form = add_section(panel, {});
    QComboBox* picker = list_field(model, [&workspace] { return source_entries(workspace); });
    picker->setAccessibleName("Source");
    add_row(form, {}, picker, "What is shown: a demo, or something that you opened lately");
    form->addRow(side_by_side(
        {make_button("File…", "Open a TIFF stack, a video or an image. You can also drop it on the window",
                     [&workspace] { ask_and_open_file(workspace); }),
         make_button("Folder…", "Play a folder of images in the order of their names",
                     [&workspace] { ask_and_open_folder(workspace); }),
         make_button("Stream…", "Open a network stream or a GStreamer pipeline",
                     [&workspace] { ask_and_open_stream(workspace); })}));
    add_axis_row(model, form, "Channel", &SourceInfo::channels, &ShownSeries::channel,
                 "Which of the file's channels to play, counted from 0");
    add_axis_row(model, form, "Position", &SourceInfo::stages, &ShownSeries::stage,
                 "Which of the file's stage positions or tiles to play, counted from 0");
    add_axis_row(model, form, "Plane", &SourceInfo::planes, &ShownSeries::plane,
                 "Which of the file's focal planes to play, counted from 0");
    add_demo_rows(model, form);
    workspace.add_to_tab(SideTab::source, panel);
}

void install_source_details(Workspace& workspace) {
    LiveModel& model = workspace.model();
    auto* panel = new QWidget;
    QFormLayout* form = add_section(panel, "Calibration");
    QLineEdit* pixel = option_field(model, "pixel-size", {});
    add_row(form, "µm/pixel", pixel, "The width of a pixel on the sample in µm, for the scale bar and areas");
    QLineEdit* interval = option_field(model, "frame-interval", {});
    add_row(form, "Seconds/frame", interval, "Seconds from frame to frame, for a file that does not know");
    keep_showing(model, panel, [&model, form, pixel, interval] {
        const SourceInfo source = model.status().source.value_or(SourceInfo{});
        pixel->setPlaceholderText(source.pixel_size_um ? number_text(*source.pixel_size_um) : "Unknown");
        interval->setPlaceholderText(source.fps ? number_text(1 / *camera_fps(model), 4) : "Unknown");
        show_row(form, interval, !source.live || model.settings().source.frame_interval_s);
    });
    workspace.add_to_tab(SideTab::source, panel);
}

}  // namespace ringscope::ui
