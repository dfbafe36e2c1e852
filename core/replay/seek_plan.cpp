#include "core/replay/seek_plan.h"

#include <algorithm>

#include "core/pipeline/recipe_outline.h"
#include "core/settings/motion_settings.h"

namespace ringscope {
namespace {

/// Whether the pipeline keeps its history from one to the other.
bool make_same_recipe(const ProcessSettings& a, const ProcessSettings& b, const SourceInfo& source) {
    const Recipe outline = outline_of(a, source);
    return outline == outline_of(b, source) && a.background == b.background && a.dark_file == b.dark_file &&
           a.flat_file == b.flat_file && a.dark_files == b.dark_files && a.flat_files == b.flat_files &&
           (!outline.motion || template_file(a) == template_file(b)) &&
           (outline.reference.kind != Reference::Kind::image || a.reference == b.reference);
}

/// The stage with which the history of stage `target` began.
std::size_t history_origin(const std::vector<ReplayStage>& stages, std::size_t target,
                           const SourceInfo& source) {
    while (target > 0 && !stages[target].restarts_history &&
           make_same_recipe(stages[target - 1].process, stages[target].process, source))
        --target;
    return target;
}

/// The stage in which the baseline of stage `target` began, or in which a saved one takes its place.
const ReplayStage& baseline_stage(const std::vector<ReplayStage>& stages, std::size_t target,
                                  std::size_t origin) {
    while (target > origin && !stages[target].restarts_baseline && stages[target].baseline() == nullptr)
        --target;
    return stages[target];
}

/// Adds the frames of each motion template that the plan's frames need and that the recording has not saved.
void add_template_frames(PlayedFile::Plan& plan, const Replay& replay, std::size_t origin, int count) {
    const std::vector<ReplayStage>& stages = replay.stages;
    const auto first_frame_of_template = [&](std::size_t stage) {
        while (stage > origin && !stages[stage].restarts_template) --stage;
        return stages[stage].frame;
    };
    const std::int64_t first =
        plan.baseline_end > 0 ? std::min(plan.baseline_from, plan.history_from) : plan.history_from;
    for (std::size_t stage = replay.stage_index(first); stage <= replay.stage_index(plan.shown_from);
         ++stage) {
        if (stages[stage].motion_template()) continue;
        if (plan.template_end == 0) plan.template_from = first_frame_of_template(stage);
        plan.template_end = replay.stepped(first_frame_of_template(stage), count);
    }
}

}  // namespace

std::optional<Range> baseline_frames_at(const Replay& replay, const SourceInfo& source, std::int64_t frame) {
    const std::size_t target = replay.stage_index(frame);
    const int count = outline_of(replay.stages[target].process, source).baseline_frames();
    const ReplayStage& stage =
        baseline_stage(replay.stages, target, history_origin(replay.stages, target, source));
    if (count == 0 || stage.baseline() != nullptr) return std::nullopt;
    return Range{static_cast<double>(stage.frame),
                 static_cast<double>(replay.stepped(stage.frame, count - 1))};
}

PlayedFile::Plan seek_plan(const Replay& replay, const SourceInfo& source, std::int64_t frame) {
    const std::vector<ReplayStage>& stages = replay.stages;
    const std::size_t target = replay.stage_index(frame);
    const std::size_t origin = history_origin(stages, target, source);
    const Recipe recipe = outline_of(stages[target].process, source);
    const auto history_of = [&](std::int64_t later) {
        // At least one frame, since every result says whether its frame repeats the one before.
        return std::max(stages[origin].frame,
                        replay.stepped(later, -std::max(1, recipe.frames_of_history())));
    };
    PlayedFile::Plan plan{.history_from = std::min(frame, history_of(frame)), .shown_from = frame};
    if (recipe.baseline_frames() > 0) {
        const ReplayStage& stage = baseline_stage(stages, target, origin);
        const bool is_saved = stage.baseline() != nullptr;
        plan.baseline_from = is_saved ? stage.frame : history_of(stage.frame);
        plan.baseline_end = replay.stepped(stage.frame, is_saved ? 1 : recipe.baseline_frames());
    }
    if (recipe.template_frames() > 0) add_template_frames(plan, replay, origin, recipe.template_frames());
    return plan;
}

}  // namespace ringscope
