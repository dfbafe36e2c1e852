#include "ui/shell/view_actions.h"

#include <QLabel>
#include <QMenu>
#include <QStatusBar>

#include <cmath>

#include "ui/theme.h"
#include "ui/view/annotations.h"
#include "ui/view/timing_overlay.h"
#include "ui/view/viewport.h"
#include "ui/widgets/form.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/setting_controls.h"

namespace ringscope::ui {
namespace {

/// Makes `action` a switch that keeps its state from one start to the next.
QAction* remembered_switch(Workspace& workspace, QAction* action, const QString& key, bool at_first,
                           const std::function<void(bool)>& apply) {
    action->setCheckable(true);
    action->setChecked(workspace.remembered(key, at_first).toBool());
    apply(action->isChecked());
    QObject::connect(action, &QAction::toggled, action, [&workspace, key, apply](bool on) {
        workspace.remember(key, on);
        apply(on);
    });
    return action;
}

void add_zoom_actions(Workspace& workspace, Viewport& viewport) {
    QMenu* menu = workspace.menu(Menu::view);
    QAction* in = add_action(menu, "Zoom &in", Qt::Key_Plus, "Zoom in; the wheel does it too",
                             [&viewport] { viewport.step_zoom(true); });
    QAction* out =
        add_action(menu, "Zoom &out", Qt::Key_Minus, "Zoom out", [&viewport] { viewport.step_zoom(false); });
    QAction* fit =
        add_action(menu, "&Fit", Qt::Key_0, "Show the whole image", [&viewport] { viewport.fit(); });
    add_action(menu, "&Actual size", Qt::Key_1, "One screen pixel for each pixel of the image",
               [&viewport] { viewport.set_magnification(1); });
    in->setShortcuts({Qt::Key_Plus, Qt::Key_Equal, Qt::CTRL | Qt::Key_Plus});
    out->setShortcuts({Qt::Key_Minus, Qt::CTRL | Qt::Key_Minus});
    in->setIcon(icon(Icon::zoom_in));
    out->setIcon(icon(Icon::zoom_out));
    fit->setIcon(icon(Icon::fit));
    for (QAction* action : {out, in, fit}) workspace.add_to_toolbar(ToolbarGroup::view, action);
    menu->addSeparator();
}

void add_timing_actions(Workspace& workspace, Viewport& viewport) {
    QMenu* menu = workspace.menu(Menu::view);
    QAction* shown = add_action(menu, "&Timing", Qt::Key_T,
                                "Show the frame rate, lost frames and where the time goes", {});
    QAction* detailed =
        add_action(menu, "Timing in &detail", Qt::SHIFT | Qt::Key_T, "Every stage, or one line", {});
    auto* overlay = new TimingOverlay(
        workspace.model(), [detailed] { detailed->toggle(); }, &viewport);
    remembered_switch(workspace, shown, "view/timing", true, [overlay](bool on) { overlay->setVisible(on); });
    remembered_switch(workspace, detailed, "view/timing_detail", true,
                      [overlay](bool on) { overlay->set_folded(!on); });
    shown->setIcon(icon(Icon::timing));
    shown->setIconVisibleInMenu(false);
    workspace.add_to_toolbar(ToolbarGroup::view, shown);
}

QString true_value_text(const LiveModel& model, Point pixel) {
    QString place = QString("x %1, y %2").arg(pixel.x).arg(pixel.y);
    const auto& frame = model.measurements();
    if (!frame) return place;
    const auto probe = std::find_if(frame->probes.begin(), frame->probes.end(),
                                    [&](const ProbeValue& value) { return value.at == pixel; });
    if (probe == frame->probes.end()) return place;
    const auto text = [](float value) { return std::isnan(value) ? QString("NaN") : number_text(value, 7); };
    QString values = text(probe->result[0]);
    if (frame->format.pixel.type == PixelType::rgb8) {
        values = QString("R %1, G %2, B %3").arg(values, text(probe->result[1]), text(probe->result[2]));
    }
    QStringList channels;
    for (const float value : probe->channels)
        channels << QString("channel %1: %2").arg(channels.size()).arg(text(value));
    if (!frame->merged.empty()) return place + ":  " + channels.join(", ");
    if (!channels.isEmpty()) return place + ":  " + values + " (" + channels.join(", ") + ")";
    if (info_of(model.settings().process.operation).transforms && !std::isnan(probe->raw)) {
        values += " (input " + text(probe->raw) + ")";
    }
    return place + ":  " + values;
}

QString hovered_text(const LiveModel& model, const Viewport& viewport) {
    const std::optional<Point> pixel = viewport.hovered();
    const std::optional<Cover> cover = viewport.cover();
    if (!pixel || !cover) return pixel ? true_value_text(model, *pixel) : QString();
    QStringList values;
    for (const ImageView& channel : cover->values) {
        const Size size = channel.format.size;
        if (pixel->x >= size.width || pixel->y >= size.height) continue;
        const double value = channel.grey(static_cast<std::size_t>(pixel->y) * size.width + pixel->x);
        values << (std::isnan(value) ? QString("NaN") : number_text(value, 7));
    }
    return QString("x %1, y %2:  %3 (%4)")
        .arg(pixel->x)
        .arg(pixel->y)
        .arg(values.join(", "), cover->quantity);
}

QString source_text(const LiveModel& model) {
    const auto& source = model.status().source;
    if (!source) return {};
    const FrameFormat format{source->channel_size(), source->format.pixel};
    QString text = QString("%1 × %2").arg(format.size.width).arg(format.size.height);
    if (const auto& frame = model.measurements(); frame && frame->format.size != format.size) {
        text += QString(" → %1 × %2").arg(frame->format.size.width).arg(frame->format.size.height);
    }
    if (!source->channel_areas.empty()) text += QString(" · %1 channels").arg(source->channel_areas.size());
    if (source->frames > 1) text += QString(" · %1 frames").arg(*source->frames);
    const std::string_view name = name_of(format.pixel);
    return text + " · " + to_qt(name.empty() ? name_of(format.pixel.type) : name);
}

QString saturation_text(const LiveModel& model) {
    std::uint32_t saturated = 0;
    if (const auto& frame = model.measurements()) {
        for (const ChannelSummary& channel : frame->channels) {
            saturated = std::max(saturated, channel.statistics.saturated.value_or(0));
        }
    }
    return saturated == 0 ? QString() : QString("Saturated pixels: %1").arg(saturated);
}

QLabel* status_label(Tone tone, const QString& name, const QString& tooltip) {
    QLabel* label = make_note({}, tone);
    label->setWordWrap(false);
    label->setContentsMargins(6, 0, 6, 0);
    label->setObjectName(name);
    label->setToolTip(plain_tooltip(tooltip));
    return label;
}

}  // namespace

void install_view_actions(Workspace& workspace, Viewport& viewport) {
    QMenu* menu = workspace.menu(Menu::view);
    add_zoom_actions(workspace, viewport);
    add_timing_actions(workspace, viewport);
    auto* annotations = new Annotations(workspace.model(), viewport);
    remembered_switch(workspace,
                      add_action(menu, "&Colour bar", {}, "Show which colour stands for which value", {}),
                      "view/colour_bar", true, [annotations](bool on) { annotations->show_colour_bar(on); });
    remembered_switch(
        workspace, add_action(menu, "&Scale bar", {}, "Shown where the pixel size is known; see Source", {}),
        "view/scale_bar", true, [annotations](bool on) { annotations->show_scale_bar(on); });
    remembered_switch(workspace,
                      add_action(menu, "Dar&k theme", {}, "Dark for a dark room, light for the office", {}),
                      dark_theme_key, true, apply_theme);
    menu->addSeparator();
}

void install_status_line(Workspace& workspace, Viewport& viewport, QStatusBar& bar) {
    LiveModel& model = workspace.model();
    QLabel* cursor =
        status_label(Tone::normal, "cursor value", "The true value under the mouse, before any colours");
    QLabel* saturation =
        status_label(Tone::warning, "saturation", "Pixels at the saturation level. Use less light or gain");
    QLabel* source = status_label(Tone::muted, "source format",
                                  "The frame's size, its size once processed, and its kind of pixel");
    QLabel* zoom =
        status_label(Tone::muted, "zoom", "At 100%, a pixel of the image is a pixel of the screen");
    bar.setSizeGripEnabled(false);
    bar.addWidget(cursor, 1);
    for (QLabel* label : {saturation, source, zoom}) bar.addPermanentWidget(label);
    keep_showing(
        model, &viewport, [&model, &viewport, window = workspace.window(), cursor, saturation, source, zoom] {
            cursor->setText(hovered_text(model, viewport));
            saturation->setText(saturation_text(model));
            source->setText(source_text(model));
            zoom->setText(model.measurements() ? QString("%1%").arg(qRound(100 * viewport.magnification()))
                                               : QString());
            const auto& opened = model.status().source;
            window->setWindowTitle(opened ? to_qt(opened->name) + " — Ringscope" : "Ringscope");
        });
}

}  // namespace ringscope::ui
