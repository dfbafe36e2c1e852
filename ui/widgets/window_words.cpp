#include "ui/widgets/window_words.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>
#include <optional>

#include "core/exports/export_table.h"
#include "core/settings/option_table.h"
#include "ui/widgets/form.h"

namespace ringscope::ui {
namespace {

constexpr auto listed_controls = std::to_array<OptionControl>({
    {"size", "Size", "Source tab"},
    {"format", "Format", "Source tab"},
    {"fps", "Frames/s", "Source tab"},
    {"channel", "Channel", "Source tab"},
    {"channels", "Channels", "Source tab"},
    {"pair", "Second file", "Source tab"},
    {"swap-channels", "Swap", "Source tab"},
    {"position", "Position", "Source tab"},
    {"plane", "Plane", "Source tab"},
    {"pixel-size", "µm/pixel", "Source tab"},
    {"frame-interval", "Seconds/frame", "Source tab"},
    {"preset", "My presets", "Process tab"},
    {"combine", "Combine", "Process tab"},
    {"align", "Align", "Process tab"},
    {"ratio-floor", "Ratio floor", "Process tab"},
    {"op", "Operation", "Process tab"},
    {"reference", "Reference", "Process tab"},
    {"window", "Window", "Process tab"},
    {"crop", "Crop", "Process tab"},
    {"dark", "Dark frame", "Process tab"},
    {"offset", "Offset", "Process tab"},
    {"flat", "Flat field", "Process tab"},
    {"motion", "Correct motion", "Process tab"},
    {"max-shift", "Max shift", "Process tab"},
    {"template", "Template", "Process tab"},
    {"bin", "Bin", "Process tab"},
    {"filter", "Filter", "Process tab"},
    {"average", "Average", "Process tab"},
    {"background", "Background ROI", "Process tab"},
    {"neuropil", "Neuropil", "Process tab"},
    {"baseline", "Baseline", "Process tab"},
    {"event-threshold", "Event threshold", "Process tab"},
    {"skip-repeats", "Skip repeated frames", "Process tab"},
    {"lut", "LUT", "Display tab"},
    {"gamma", "Gamma", "Display tab"},
    {"histogram-range", "Histogram", "Display tab"},
    {"mark-saturated", "Mark saturated pixels", "Display tab"},
    {"saturation", "Saturation level", "Display tab"},
    {"side-by-side", "Raw beside processed", "Display tab"},
    {"threshold", "Threshold", "Display tab"},
    {"rois", "Load ROIs…", "ROIs tab"},
    {"record", "Record", "Record tab"},
    {"every", "Time-lapse", "Record tab"},
    {"trigger", "Trigger", "Record tab"},
    {"hysteresis", "Hysteresis", "Record tab"},
    {"refractory", "Refractory", "Record tab"},
    {"send", "Send to", "Record tab"},
    {"markers-from", "Markers from", "Record tab"},
    {"device", "Device", "Transfer tab"},
    {"upload", "Upload", "Transfer tab"},
    {"output", "Output", "Transfer tab"},
    {"crop-copy", "Crop copy", "Transfer tab"},
    {"kernels", "Kernels", "Transfer tab"},
});

/// Nothing if Ringscope has no such option.
std::optional<QString> control_for(const QString& option) {
    const std::string name = option.toStdString();
    const auto* listed = std::ranges::find(listed_controls, name, &OptionControl::option);
    if (listed != listed_controls.end())
        return "“" + to_qt(listed->label) + "” (" + to_qt(listed->place) + ")";
    const auto exports = export_table();
    const auto kind = std::ranges::find(exports, name, &ExportKind::name);
    if (kind != exports.end() && kind->menu.title != nullptr)
        return "“" + QString(kind->menu.title).remove('&').remove("…") + "” (Export menu)";
    if (kind == exports.end() && std::ranges::count(option_table(), name, &Option::name) == 0)
        return std::nullopt;
    return "“" + option.left(1).toUpper() + option.mid(1).replace('-', ' ') + "”";
}

QString with_controls(const QString& text) {
    static const QRegularExpression mention(
        R"(`[^`]*`|(?<![^\s(])(?<give>[Gg]ive )?--(?<option>[a-z][a-z-]*)(?: (?<value>\S+)(?=: expected))?(?=[.,:;)]*(?:\s|$)))");
    QString said;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : mention.globalMatch(text)) {
        const std::optional<QString> control = control_for(match.captured("option"));
        if (!control) continue;
        said += text.mid(done, match.capturedStart() - done);
        if (match.hasCaptured("give")) said += match.captured("give").front().isUpper() ? "Set " : "set ";
        said += *control;
        if (match.hasCaptured("value")) said += " cannot be " + match.captured("value");
        done = match.capturedEnd();
    }
    return said + text.mid(done);
}

}  // namespace

std::span<const OptionControl> option_controls() {
    return listed_controls;
}

QString in_window_words(std::string_view message) {
    // The window's dialogs ask before they replace a file, so no control stands for this option.
    static const QRegularExpression overwriting(R"(,? or (add|give|use) --overwrite[^.]*)");
    return with_controls(to_qt(message)
                             .remove(overwriting)
                             .replace(" dF/F ", " ΔF/F ")
                             .replace("Use first:N", "Use “" + to_qt(first_reference.title) + "”"));
}

}  // namespace ringscope::ui
