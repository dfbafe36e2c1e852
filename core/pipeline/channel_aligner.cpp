#include "core/pipeline/channel_aligner.h"

#include <fmt/format.h>

#include <cmath>

#include "core/base/error.h"

namespace ringscope {
namespace {

constexpr int frames_between_alignment_tries = 30;
/// Further than for motion, since the halves of a splitter often lie tens of pixels apart.
constexpr int usual_channel_distance_px = 64;

Recipe corrections_before_alignment(const Recipe& recipe) {
    return {.source = recipe.source,
            .crop = recipe.crop,
            .dark = recipe.dark,
            .flat = recipe.flat,
            .channel_areas = recipe.channel_areas,
            .channel_offsets = recipe.channel_offsets};
}

/// To a thousandth of a pixel, so that the number which is shown and saved is the one in use.
double shift_that_undoes(double displacement) {
    return 0.0 - std::round(displacement * 1000) / 1000;
}

}  // namespace

void ChannelAligner::align(BuiltJob& built, const Settings& settings, Pipeline& pipeline) {
    Recipe& recipe = built.job.recipe;
    frames_until_next_try_.reset();
    if (recipe.alignment.empty() || !settings.process.alignment->typed.empty()) {
        *this = {};
        return;
    }
    if (source_ != settings.source || (kept_frame_ && kept_frame_->format != recipe.source))
        kept_frame_.reset();
    source_ = settings.source;
    const Question question{corrections_before_alignment(recipe),
                            built.first_sets ? built.first_sets : kept_frame_,
                            settings.process.motion.max_shift_px.value_or(usual_channel_distance_px)};
    if (!question.set) {
        frames_until_next_try_ = 0;
        return;
    }
    if (question != measured_) measure(question, built.job, pipeline);
    if (failure_.empty()) {
        recipe.alignment = shifts_;
    } else if (built.first_sets) {
        throw Error(failure_);
    } else {
        built.notices.push_back(failure_ + " Until they match, the channels are not aligned.");
        frames_until_next_try_ = frames_between_alignment_tries;
    }
}

bool ChannelAligner::take_if_wanted(const ImageView& frame) {
    if (!frames_until_next_try_ || (*frames_until_next_try_)-- > 0) return false;
    frames_until_next_try_.reset();
    kept_frame_ = std::make_shared<const Image>(frame);
    return true;
}

void ChannelAligner::measure(const Question& question, const Job& job, Pipeline& pipeline) {
    const std::vector<Shift> found = pipeline.match_channels(job, *question.set, question.max_shift_px);
    measured_ = question;
    shifts_.assign(1, {});
    failure_.clear();
    for (const Shift& shift : found) {
        if (!shift.score) {
            failure_ = fmt::format(
                "Channel {} shows nothing that matches channel 0, so its shift cannot be measured. Measure "
                "it on "
                "beads, and type it for --align.",
                shifts_.size());
        } else if (shift.at_limit) {
            failure_ = fmt::format(
                "Channel {} lies more than {} pixels from channel 0. Raise --max-shift, or type the shift "
                "for "
                "--align.",
                shifts_.size(), question.max_shift_px);
        }
        shifts_.push_back({shift_that_undoes(shift.dx), shift_that_undoes(shift.dy)});
    }
}

}  // namespace ringscope
