#include "ui/rois/roi_editor.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/rois/roi_limits.h"
#include "core/rois/roi_names.h"
#include "core/settings/merged_channels.h"
#include "core/settings/option_table.h"
#include "core/settings/per_channel.h"
#include "ui/widgets/form.h"

namespace ringscope::ui {
namespace {

constexpr std::size_t roi_undo_steps = 30;

}  // namespace

RoiEditor::RoiEditor(LiveModel& model, QObject* parent) : QObject(parent), model_(model), announced_(rois()) {
    connect(&model, &LiveModel::settings_changed, this, &RoiEditor::follow_settings);
    // Opening another source clears the ROIs. Undo brings them back, for the next recording of the same
    // cells.
    connect(&model, &LiveModel::opening, this, [this] {
        if (!rois().empty()) earlier_ = {{rois(), grid_of(model_.settings().process)}};
        unplotted_.clear();
        live_names_.clear();
    });
}

std::optional<std::size_t> RoiEditor::selected() const {
    return selected_ && *selected_ < rois().size() ? selected_ : std::nullopt;
}

void RoiEditor::select(std::optional<std::size_t> index) {
    if (std::exchange(selected_, index) != index) emit changed();
}

void RoiEditor::add(RoiShape shape, Outline outline) {
    std::vector<Roi> next = rois();
    RoiNames names(next);
    for (const std::string& name : live_names_) names.claim(name);
    next.push_back({names.claim_numbered(), shape, {std::move(outline)}});
    unplotted_.erase(next.back().name);
    commit(std::move(next), rois().size());
}

void RoiEditor::add_all(const std::vector<Roi>& more) {
    std::vector<Roi> next = rois();
    RoiNames names(next);
    for (const Roi& roi : more) {
        if (std::find(rois().begin(), rois().end(), roi) != rois().end()) continue;
        next.push_back({names.claim(roi.name), roi.shape, roi.outlines});
    }
    commit(std::move(next), std::nullopt);
}

void RoiEditor::reshape_selected(std::vector<Outline> outlines) {
    const auto index = selected();
    if (!index) return;
    std::vector<Roi> next = rois();
    next[*index].outlines = std::move(outlines);
    commit(std::move(next), index);
}

void RoiEditor::rename(std::size_t index, const QString& name) {
    const std::string wanted = name.simplified().toStdString();
    if (index < rois().size() && !wanted.empty() && wanted != rois()[index].name) {
        std::vector<Roi> next = rois();
        next[index].name = RoiNames(rois()).claim(wanted);
        if (unplotted_.erase(rois()[index].name) != 0) unplotted_.insert(next[index].name);
        commit(std::move(next), index);
    }
    emit changed();  // Also when it was refused, so that the list shows the old name again.
}

void RoiEditor::remove_selected() {
    const auto index = selected();
    if (!index) return;
    std::vector<Roi> next = rois();
    next.erase(next.begin() + static_cast<std::ptrdiff_t>(*index));
    commit(std::move(next), std::nullopt);
}

void RoiEditor::remove_all() {
    commit({}, std::nullopt);
}

void RoiEditor::undo() {
    if (earlier_.empty()) return;
    Earlier last = std::move(earlier_.back());
    earlier_.pop_back();
    for (Roi& roi : last.rois) roi = regridded(std::move(roi), last.grid, grid_of(model_.settings().process));
    model_.edit([&](Settings& settings) { settings.rois = std::move(last.rois); });
    emit changed();
}

void RoiEditor::set_plotted(const Roi& roi, bool plotted) {
    const bool differs = plotted ? unplotted_.erase(roi.name) != 0 : unplotted_.insert(roi.name).second;
    if (differs) emit changed();
}

void RoiEditor::use_selected_as_background() {
    const auto index = selected();
    if (!index) return;
    const ProcessSettings& process = model_.settings().process;
    const auto refuse = [&](const QString& cause) {
        model_.notify(Notice::Level::warning, "Cannot take the background: " + cause);
    };
    if (!process.dark_file.empty() || !process.flat_file.empty()) {
        return refuse(
            "it is measured on uncorrected frames. Remove the dark and the flat in the Process tab.");
    }
    const int channels = model_.settings().source.channel_count();
    if (merged_channels(model_.settings()) != channels)
        return refuse("it is measured on each channel. Set Combine to Merge for that, in the Process tab.");
    const auto& recipe = model_.status().recipe;
    const auto& frame = model_.measurements();
    std::vector<std::string> offsets;
    for (int channel = 0; channel < channels; ++channel) {
        const std::optional<double> present =
            channels == 1 ? process.offset : of_channel(process, channel).offset;
        if (!recipe || recipe->channel_count() != channels ||
            recipe->channel(channel).offset.value_or(0) != present.value_or(0) || !frame ||
            frame->rois.size() != rois().size() * channels) {
            return refuse("this ROI has not been measured yet. Try again in a moment.");
        }
        const auto mean = frame->rois[*index * channels + channel].raw;
        if (!mean) return refuse("this ROI has no pixel on the image. Move it onto an empty patch.");
        // The mean was measured after the present offset had been taken away.
        offsets.push_back(number_text(*mean + present.value_or(0)).toStdString());
    }
    const Roi roi = rois()[*index];
    model_.edit([&](Settings& settings) { option_named("offset").parse(joined_values(offsets), settings); });
    set_plotted(roi, false);  // Its ΔF/F is now noise over zero, which would flatten the other curves.
    model_.notify(Notice::Level::info,
                  QString("%1, the mean of %2 on this frame, is now subtracted as the offset.")
                      .arg(to_qt(fmt::to_string(fmt::join(offsets, "; "))), to_qt(roi.name)));
}

void RoiEditor::commit(std::vector<Roi> next, std::optional<std::size_t> selection) {
    if (next == rois() || !model_.attempt([&] { check_rois(next); })) return;
    if (earlier_.size() == roi_undo_steps) earlier_.erase(earlier_.begin());
    earlier_.push_back({rois(), grid_of(model_.settings().process)});
    selected_ = selection;
    model_.edit([&](Settings& settings) { settings.rois = std::move(next); });
}

void RoiEditor::follow_settings() {
    if (announced_ == rois()) return;
    if (const auto& source = model_.status().source; source && source->live) {
        for (const Roi& roi : announced_) live_names_.insert(roi.name);
    }
    announced_ = rois();
    selected_ = selected();
    emit changed();
}

}  // namespace ringscope::ui
