#include "ui/camera/camera_panel.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

#include <algorithm>

#include "core/sources/cameras/connection.h"
#include "ui/camera/camera_picker.h"
#include "ui/widgets/form.h"
#include "ui/widgets/setting_controls.h"

namespace ringscope::ui {
namespace {

constexpr int largest_binning_offered = 8;

const CameraControl* camera_control(const LiveModel& model, CameraFeature feature) {
    const auto& camera = model.status().camera;
    return camera ? find_control(*camera, feature) : nullptr;
}

double camera_value(const LiveModel& model, CameraFeature feature) {
    const CameraControl* control = camera_control(model, feature);
    return control != nullptr ? control->value : 0;
}

bool is_camera_connected(const LiveModel& model) {
    return model.status().camera && model.status().state != RunState::unplugged;
}

/// A new mode or binning restarts the camera, which would cut a recording.
bool may_restart_camera(const LiveModel& model) {
    return is_camera_connected(model) && model.status().recording.state != RecordingStatus::State::recording;
}

QString camera_format_title(const CameraMode& mode) {
    const PixelFormat pixel = mode.format.pixel;
    const QString kind =
        pixel.type == PixelType::rgb8 ? "Colour" : QString("%1-bit grey").arg(pixel.significant_bits);
    return kind + " (" + to_qt(mode.camera_format) + ")";
}

/// Each format once, at the present size where it has that.
std::vector<ListEntry> camera_format_entries(LiveModel& model) {
    const auto& camera = model.status().camera;
    if (!camera) return {};
    std::vector<CameraMode> modes;
    for (const CameraMode& mode : camera->modes) {
        const auto listed = std::find_if(modes.begin(), modes.end(), [&](const CameraMode& other) {
            return other.camera_format == mode.camera_format;
        });
        if (listed == modes.end()) {
            modes.push_back(mode);
        } else if (mode.format.size == camera->mode.format.size) {
            *listed = mode;
        }
    }
    std::vector<ListEntry> entries;
    entries.reserve(modes.size());
    for (const CameraMode& mode : modes) {
        entries.push_back({camera_format_title(mode),
                           [&model, mode] { model.engine().set_camera_mode(mode); }, mode == camera->mode});
    }
    return entries;
}

std::vector<ListEntry> camera_size_entries(LiveModel& model) {
    const auto& camera = model.status().camera;
    if (!camera) return {};
    std::vector<CameraMode> modes = camera->modes;
    std::erase_if(modes,
                  [&](const CameraMode& mode) { return mode.camera_format != camera->mode.camera_format; });
    std::stable_sort(modes.begin(), modes.end(), [](const CameraMode& a, const CameraMode& b) {
        return a.format.size.pixels() > b.format.size.pixels();
    });
    std::vector<ListEntry> entries;
    entries.reserve(modes.size());
    for (const CameraMode& mode : modes) {
        entries.push_back({QString("%1 × %2").arg(mode.format.size.width).arg(mode.format.size.height),
                           [&model, mode] { model.engine().set_camera_mode(mode); }, mode == camera->mode});
    }
    return entries;
}

std::vector<ListEntry> camera_binning_entries(LiveModel& model) {
    const CameraControl* control = camera_control(model, CameraFeature::binning);
    if (control == nullptr) return {};
    std::vector<ListEntry> entries;
    const double most =
        std::max(control->value, std::min<double>(control->limits.hi, largest_binning_offered));
    for (int factor = 1; factor <= most; ++factor) {
        entries.push_back(
            {factor == 1 ? "None" : QString("%1 × %1").arg(factor),
             [&model, factor] { model.engine().set_camera_control(CameraFeature::binning, factor); },
             factor == control->value});
    }
    return entries;
}

void add_camera_list(LiveModel& model, QFormLayout* form, const QString& label,
                     std::vector<ListEntry> (*entries)(LiveModel&), const QString& tooltip) {
    QComboBox* field = list_field(model, [&model, entries] { return entries(model); });
    add_row(form, label, field, tooltip);
    keep_showing(model, field, [&model, form, field] {
        show_row(form, field, field->count() > 0);
        field->setEnabled(may_restart_camera(model));
    });
}

/// Keeps `field` enabled for as long as the camera takes `feature`.
void follow_camera_feature(LiveModel& model, QWidget* field, CameraFeature feature) {
    keep_showing(model, field, [&model, field, feature] {
        const CameraControl* control = camera_control(model, feature);
        field->setEnabled(control != nullptr && control->writable && is_camera_connected(model));
    });
}

QCheckBox* camera_switch(LiveModel& model, const QString& text, CameraFeature feature,
                         const QString& tooltip) {
    QCheckBox* box = switch_field(
        model, text, [&model, feature] { return camera_value(model, feature) != 0; },
        [&model, feature](Settings& /*unchanged*/, bool on) {
            model.engine().set_camera_control(feature, on ? 1 : 0);
        });
    box->setToolTip(plain_tooltip(tooltip));
    box->setAccessibleName(to_qt(title_of(feature)));
    follow_camera_feature(model, box, feature);
    return box;
}

void add_camera_switch(LiveModel& model, QFormLayout* form, const QString& text, CameraFeature feature,
                       const QString& tooltip) {
    QCheckBox* box = camera_switch(model, text, feature, tooltip);
    form->addRow(box);
    keep_showing(model, box, [&model, form, box, feature] {
        show_row(form, box, camera_control(model, feature) != nullptr);
    });
}

/// The value that the camera accepted, with its automatic switch beside it.
void add_camera_number(LiveModel& model, QFormLayout* form, const QString& label, CameraFeature feature,
                       const QString& tooltip) {
    QLineEdit* number = number_field(
        model,
        [&model, feature] {
            const CameraControl* control = camera_control(model, feature);
            return control != nullptr ? std::optional(control->value) : std::nullopt;
        },
        [&model, feature](Settings& /*unchanged*/, double value) {
            model.engine().set_camera_control(feature, value);
        });
    number->setAccessibleName(to_qt(title_of(feature)));
    follow_camera_feature(model, number, feature);
    const auto automatic = automatic_switch_of(feature);
    QCheckBox* box =
        !automatic
            ? nullptr
            : camera_switch(
                  model, "Auto", *automatic,
                  "Let the camera keep choosing this. Fine for finding the sample; turn it off to measure");
    QWidget* row = box != nullptr ? side_by_side({number, box}) : side_by_side({number});
    add_row(form, label, row, tooltip);
    keep_showing(model, row, [=, &model] {
        const CameraControl* control = camera_control(model, feature);
        const bool has_switch = automatic && camera_control(model, *automatic) != nullptr;
        show_row(form, row, control != nullptr || has_switch);
        if (box != nullptr) box->setVisible(has_switch);
        const Range limits = control != nullptr ? control->limits : Range{};
        number->setToolTip(
            plain_tooltip(QString("%1. The camera takes %2 to %3, and this shows what it accepted")
                              .arg(tooltip, number_text(limits.lo), number_text(limits.hi))));
    });
}

/// Empty unless the camera's own adjustments would pass for the signal being measured.
QString automatic_camera_warning(const LiveModel& model) {
    const Operation operation = model.settings().process.operation;
    const bool measures = operation == Operation::dff || operation == Operation::speckle ||
                          operation == Operation::speckle_time || operation == Operation::flow;
    QStringList active;
    for (const CameraFeature feature :
         {CameraFeature::auto_exposure, CameraFeature::auto_gain, CameraFeature::auto_white_balance}) {
        if (camera_value(model, feature) != 0) active << to_qt(title_of(feature));
    }
    if (!measures || active.isEmpty()) return {};
    return QString("Turn off the camera's %1: its adjustments will look like changes in %2.")
        .arg(active.join(" and "), operation == Operation::dff ? "fluorescence" : "blood flow");
}

void add_automatic_warning(LiveModel& model, QFormLayout* form) {
    QLabel* note = make_note({}, Tone::warning);
    form->addRow(note);
    keep_showing(model, note, [&model, form, note] {
        const QString warning = automatic_camera_warning(model);
        // Operations are chosen in another tab, so it is also said above the image.
        if (note->text().isEmpty() && !warning.isEmpty()) model.notify(Notice::Level::warning, warning);
        note->setText(warning);
        show_row(form, note, !warning.isEmpty());
    });
}

}  // namespace

void install_camera_panel(Workspace& workspace) {
    LiveModel& model = workspace.model();
    auto* panel = new QWidget;
    QFormLayout* form = add_section(panel, "Camera");
    add_camera_picker(model, form);
    add_camera_list(model, form, "Format", camera_format_entries,
                    "What the camera sends. More bits tell finer differences in brightness apart");
    add_camera_list(model, form, "Size", camera_size_entries,
                    "The camera's frame size. Smaller frames can come faster");
    add_camera_list(
        model, form, "Binning", camera_binning_entries,
        "Joins neighbouring pixels in the camera: less noise and less detail, over the same field of view");
    add_camera_number(model, form, "Frames/s", CameraFeature::fps,
                      "Frames a second. A long exposure can lower it");
    add_camera_number(model, form, "Exposure (ms)", CameraFeature::exposure_ms,
                      "How long each frame gathers light, in milliseconds");
    add_camera_number(model, form, "Gain", CameraFeature::gain,
                      "Amplifies the signal and its noise, in the camera's own units");
    add_camera_switch(model, form, "Automatic white balance", CameraFeature::auto_white_balance,
                      "Let the camera keep adjusting its colours. Turn it off to measure");
    add_camera_switch(
        model, form, "External trigger", CameraFeature::external_trigger,
        "Take one frame for each pulse on the camera's trigger input, such as from a stimulator");
    add_automatic_warning(model, form);
    workspace.add_to_tab(SideTab::source, panel);
}

}  // namespace ringscope::ui
