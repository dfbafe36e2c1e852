#include "core/replay/replay.h"

#include <algorithm>
#include <utility>

#include "core/settings/motion_settings.h"
#include "core/settings/per_channel.h"
#include "core/settings/rois_following.h"

namespace ringscope {
namespace {

using SharedRois = std::shared_ptr<const std::vector<Roi>>;

/// Moves lists of ROIs from one grid to another. Stages that shared a list go on sharing one.
class RoiMover {
public:
    SharedRois moved(const SharedRois& rois, const PixelGrid& from, const PixelGrid& to) {
        if (from == to) return rois;
        if (rois != input_ || from != from_ || to != to_) {
            input_ = rois;
            from_ = from;
            to_ = to;
            output_ = std::make_shared<const std::vector<Roi>>(regridded_rois(*rois, from, to));
        }
        return output_;
    }

private:
    SharedRois input_;
    SharedRois output_;
    PixelGrid from_;
    PixelGrid to_;
};

/// A saved baseline no longer fits if `rois` have the background elsewhere.
void note_other_background(ReplayStage& stage, const std::vector<Roi>& rois) {
    if (!stage.saved_baseline || stage.process.background.empty()) return;
    if (have_same_background({.process = stage.process, .rois = *stage.rois},
                             {.process = stage.process, .rois = rois}))
        return;
    const auto unfit = std::make_shared<SavedBaseline>(*stage.saved_baseline);
    unfit->has_other_background = true;
    stage.saved_baseline = unfit;
}

}  // namespace

// The window fits its histogram to the data, and an export does not, whatever the live run did.
bool is_replayed(const Option& option) {
    return option.group != OptionGroup::source && option.group != OptionGroup::transfer &&
           option.name != "zoom-histogram";
}

bool SavedBaseline::fits(const ProcessSettings& other) const {
    ProcessSettings own = process;
    own.operation = other.operation;
    own.window = other.window;
    return own == other && !has_other_background && info_of(other.operation).uses_reference;
}

const Image* ReplayStage::baseline() const {
    return saved_baseline && saved_baseline->fits(process) ? &saved_baseline->image : nullptr;
}

std::shared_ptr<const Image> ReplayStage::motion_template() const {
    return saved_template && have_same_template(saved_template->process, process) ? saved_template->image
                                                                                  : nullptr;
}

std::size_t Replay::stage_index(std::int64_t frame) const {
    const auto next =
        std::ranges::upper_bound(stages.begin() + 1, stages.end(), frame, {}, &ReplayStage::frame);
    return static_cast<std::size_t>(next - stages.begin()) - 1;
}

bool Replay::skips(std::int64_t frame) const {
    return frame >= 0 && frame < std::ssize(skipped) && skipped[frame];
}

std::int64_t Replay::stepped(std::int64_t frame, int count) const {
    for (int left = std::abs(count); left > 0 && (count > 0 || frame > 0);) {
        frame += count > 0 ? 1 : -1;
        if (!skips(frame)) --left;
    }
    return frame;
}

std::int64_t Replay::nearest_processed(std::int64_t frame, bool backwards) const {
    if (!skips(frame)) return frame;
    const std::int64_t before = stepped(frame, -1);
    const std::int64_t after = stepped(frame, 1);
    return skips(before) || (!backwards && after < std::ssize(skipped)) ? after : before;
}

void Replay::add_markers_to(std::vector<Marker>& others) const {
    if (!markers.empty() && std::ranges::count(others, markers.front()) == 0)
        others.insert(others.begin(), markers.begin(), markers.end());
}

std::set<std::string> Replay::files() const {
    std::set<std::string> names;
    for (const ReplayStage& stage : stages) {
        names.insert({stage.process.dark_file, stage.process.flat_file, stage.display.lut,
                      template_file(stage.process)});
        for (const std::string& file : files_of_channels(stage.process, stage.display)) names.insert(file);
        if (stage.process.reference) names.insert(stage.process.reference->file);
    }
    names.erase("");
    return names;
}

std::vector<std::string> Replay::notices() const {
    std::vector<std::string> texts = doubts;
    const auto loses_baseline = [](const ReplayStage& stage) {
        const OperationInfo& operation = info_of(stage.process.operation);
        const auto& reference = stage.process.reference;
        const bool needs_one =
            reference ? reference->kind == ReferenceSettings::Kind::first : operation.prefers_baseline;
        return stage.saved_baseline && stage.baseline() == nullptr && operation.uses_reference && needs_one;
    };
    if (std::ranges::any_of(stages, loses_baseline)) {
        texts.emplace_back(
            "The live run's baseline was taken under other settings, so the baseline is taken anew from the "
            "recorded frames.");
    }
    const auto loses_template = [](const ReplayStage& stage) {
        return stage.saved_template && !stage.motion_template() &&
               stage.process.motion.model != MotionModel::none && template_file(stage.process).empty();
    };
    if (std::ranges::any_of(stages, loses_template)) {
        texts.emplace_back(
            "The live run's motion template was made under other settings, so it is made anew from the "
            "recorded "
            "frames, and the scene may lie a few pixels away from the ROIs.");
    }
    return texts;
}

Settings settings_at(Settings settings, std::int64_t frame) {
    if (!settings.replay) return settings;
    const ReplayStage& stage = settings.replay->stage_at(frame);
    const bool zoomed = settings.display.zoom_histogram;
    settings.process = stage.process;
    settings.traces = stage.traces;
    settings.display = stage.display;
    settings.display.zoom_histogram = zoomed;
    settings.rois = *stage.rois;
    return settings;
}

Settings with_overrides(const Settings& settings, const SettingsDocument& chosen) {
    Settings result = chosen.over(settings);
    // A preset may name a file of ROIs among its options.
    const bool has_rois = chosen.rois || std::ranges::count(chosen.options, "rois", &OptionValue::name) > 0;
    if (!has_rois) result = with_rois_following(settings, std::move(result));
    if (!settings.replay) return result;

    Replay replay = *settings.replay;
    OptionValues options = chosen.options;
    std::erase_if(options, [](const OptionValue& value) {
        return !is_replayed(option_named(value.name)) || value.name == "rois";
    });
    for (const OptionValue& value : options) replay.overridden.insert(value.name);
    if (has_rois) replay.overridden.insert("rois");
    const auto rois = has_rois ? std::make_shared<const std::vector<Roi>>(result.rois) : nullptr;
    RoiMover mover;
    for (ReplayStage& stage : replay.stages) {
        Settings changed;
        changed.process = stage.process;
        changed.traces = stage.traces;
        changed.display = stage.display;
        changed = with_options(std::move(changed), options);
        if (has_rois) note_other_background(stage, result.rois);
        stage.rois =
            mover.moved(has_rois ? rois : stage.rois, grid_of(has_rois ? result.process : stage.process),
                        grid_of(changed.process));
        stage.process = std::move(changed.process);
        stage.display = std::move(changed.display);
        stage.traces = changed.traces;
    }
    result.replay = std::make_shared<const Replay>(std::move(replay));
    return result;
}

Settings with_edits(const Settings& before, Settings edited) {
    if (!edited.replay || edited.replay != before.replay) return edited;
    // Other channels make other frames, which the stages do not fit.
    if (edited.source.channels != before.source.channels || edited.source.pair != before.source.pair) {
        edited.replay.reset();
        return edited;
    }
    // An operation comes with its reference and window, which other stages would otherwise choose themselves.
    const bool is_new_operation = edited.process.operation != before.process.operation;
    SettingsDocument chosen;
    for (const Option& option : option_table()) {
        const bool differs = option.print(edited) != option.print(before) ||
                             (is_new_operation && option.group == OptionGroup::operate);
        if (differs && is_replayed(option))
            chosen.options.push_back({std::string(option.name), option.print(edited)});
    }
    if (edited.rois != regridded_rois(before.rois, grid_of(before.process), grid_of(edited.process)))
        chosen.rois = edited.rois;
    if (chosen.rois || !chosen.options.empty()) edited.replay = with_overrides(before, chosen).replay;
    return edited;
}

Settings with_display(Settings settings, const DisplaySettings& display) {
    settings.display = display;
    if (!settings.replay) return settings;
    Replay replay = *settings.replay;
    for (ReplayStage& stage : replay.stages) stage.display = display;
    settings.replay = std::make_shared<const Replay>(std::move(replay));
    return settings;
}

std::vector<Roi> traced_rois(const Settings& settings) {
    if (!settings.replay) return settings.rois;
    std::vector<Roi> all;
    std::set<std::string_view> names;
    SharedRois last;
    for (const ReplayStage& stage : settings.replay->stages) {
        if (std::exchange(last, stage.rois) == stage.rois) continue;
        for (const Roi& roi : *stage.rois) {
            if (!names.contains(roi.name)) all.push_back(roi);
        }
        for (const Roi& roi : *stage.rois) names.insert(roi.name);
    }
    return all;
}

bool have_same_course(const Settings& a, const Settings& b) {
    if (a.replay == b.replay || !a.replay || !b.replay) return a.replay == b.replay;
    const auto same = [](const ReplayStage& x, const ReplayStage& y) {
        return x.frame == y.frame && x.process == y.process && x.traces.neuropil == y.traces.neuropil &&
               x.traces.baseline == y.traces.baseline;
    };
    return std::ranges::equal(a.replay->stages, b.replay->stages, same);
}

}  // namespace ringscope
