#include "core/traces/trace_maker.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/rois/roi_matching.h"
#include "core/settings/merged_channels.h"
#include "core/traces/trace_rois.h"

namespace ringscope {
namespace {

std::optional<double> less_neuropil(std::optional<double> value, double factor, std::optional<double> ring) {
    return value && ring ? std::optional(*value - factor * *ring) : std::nullopt;
}

}  // namespace

void TraceMaker::configure(const Provenance& provenance, bool is_mid_file) {
    const Settings& settings = provenance.settings;
    const std::optional<double> neuropil = takes_neuropil(settings) ? settings.traces.neuropil : std::nullopt;
    if (recipe_ != provenance.recipe || rule_ != baseline_in_use(settings) || neuropil_ != neuropil) {
        baselines_.clear();
        has_warned_ = false;
    }
    recipe_ = provenance.recipe;
    rule_ = baseline_in_use(settings);
    neuropil_ = neuropil;
    scale_ = trace_scale(settings);
    has_rings_ = settings.traces.neuropil && !settings.rois.empty();

    background_traces_.clear();
    // Otherwise the background's own trace takes in pixels from around it, or is no mean of brightness.
    const bool is_nil =
        scale_ == TraceScale::change || (takes_neuropil(settings) && !settings.process.filter && !has_rings_);
    if (const auto background = background_index(settings.process, settings.rois); background && is_nil) {
        const auto channels = static_cast<std::size_t>(merged_channels(settings));
        for (std::size_t channel = 0; channel < channels; ++channel)
            background_traces_.push_back(*background * channels + channel);
    }

    const std::vector<Roi> before = std::exchange(rois_, trace_rois(settings));
    if (!rule_) return;
    std::vector<Baseline> kept = std::exchange(baselines_, {});
    const RoiOrder order = match_rois(before, rois_);
    for (std::size_t i = 0; i < rois_.size(); ++i) {
        const bool stays = order[i] && !kept.empty() && before[*order[i]].shape == rois_[i].shape &&
                           before[*order[i]].outlines == rois_[i].outlines;
        baselines_.push_back(stays ? std::move(kept[*order[i]]) : new_baseline(is_mid_file));
    }
}

TraceMaker::Baseline TraceMaker::new_baseline(bool lacks_start) const {
    return {.window = RunningPercentile(rule_->percentile), .lacks_start = lacks_start};
}

void TraceMaker::restart() {
    for (Baseline& baseline : baselines_) baseline = new_baseline(false);
}

void TraceMaker::restart_baseline() {
    if (rule_ && rule_->kind == TraceBaseline::Kind::first) restart();
}

void TraceMaker::note_jump() {
    for (Baseline& baseline : baselines_) {
        const bool is_final = rule_->kind == TraceBaseline::Kind::first && baseline.frames == rule_->frames;
        if (!is_final && (baseline.frames > 0 || !baseline.lacks_start)) baseline = new_baseline(true);
    }
}

std::optional<std::string> TraceMaker::finish(Measurements& frame) {
    take_signals(frame);
    if (frame.stamp.use == FrameUse::history || frame.stamp.use == FrameUse::view) {
        note_jump();
    } else if (rule_) {
        for (std::size_t i = 0; i < frame.rois.size(); ++i) add_to(baselines_.at(i), frame.rois[i].signal);
    }
    apply_baselines(frame);
    return lost_baseline_warning(frame);
}

void TraceMaker::finish_again(Measurements& frame) const {
    take_signals(frame);
    apply_baselines(frame);
}

void TraceMaker::take_signals(Measurements& frame) const {
    if (rule_) {
        for (RoiMeans& means : frame.rois)
            means.signal = scale_ == TraceScale::percent ? means.result : means.raw;
    }
    if (has_rings_) {
        const std::size_t count = frame.rois.size() / 2;
        for (std::size_t i = 0; i < count; ++i) take_neuropil_from(frame.rois[i], frame.rois[count + i]);
        frame.rois.resize(count);
    }
    // Nothing but rounding is left of the background's own F and F0.
    for (const std::size_t i : background_traces_) {
        RoiMeans& means = frame.rois.at(i);
        if (scale_ == TraceScale::change) means = {.raw = means.raw, .neuropil = means.neuropil};
        if (means.result) means.result = 0.0;
    }
}

void TraceMaker::take_neuropil_from(RoiMeans& means, const RoiMeans& ring) const {
    means.neuropil = ring.raw;
    if (!neuropil_ || *neuropil_ == 0) return;
    if (scale_ != TraceScale::change) {
        means.result = less_neuropil(means.result, *neuropil_, ring.result);
        return;
    }
    // F0 is the same measurement as F, made on the reference, so it loses its neuropil too.
    means.signal = less_neuropil(means.signal, *neuropil_, ring.signal);
    means.baseline = less_neuropil(means.baseline, *neuropil_, ring.baseline);
    means.result = against_baseline(scale_, means.signal, means.baseline);
}

void TraceMaker::add_to(Baseline& baseline, std::optional<double> signal) const {
    const bool is_full = baseline.frames == rule_->frames;
    if (!is_full) ++baseline.frames;
    if (rule_->kind == TraceBaseline::Kind::percentile) {
        if (is_full) baseline.window.pop();
        baseline.window.push(signal);
        if (baseline.frames == rule_->frames) baseline.lacks_start = false;
    } else if (!is_full && signal && std::isfinite(*signal)) {
        baseline.sum += *signal;
        ++baseline.count;
    }
}

void TraceMaker::apply_baselines(Measurements& frame) const {
    if (!rule_) return;
    for (std::size_t i = 0; i < frame.rois.size(); ++i) {
        RoiMeans& means = frame.rois[i];
        const Baseline& baseline = baselines_.at(i);
        const bool has_first = rule_->kind == TraceBaseline::Kind::first && baseline.frames == rule_->frames;
        means.baseline =
            has_first && baseline.count > 0 ? baseline.sum / baseline.count : baseline.window.value();
        if (baseline.lacks_start || (has_first && baseline.count == 0)) {
            means.baseline.reset();
            if (rule_->kind != TraceBaseline::Kind::centred) means.signal.reset();
        }
        means.result = against_baseline(scale_, means.signal, means.baseline);
    }
}

std::optional<std::string> TraceMaker::lost_baseline_warning(const Measurements& frame) {
    const bool subtracts_neuropil = neuropil_ && has_rings_;
    if (has_warned_ || scale_ != TraceScale::change || (!subtracts_neuropil && background_traces_.empty()))
        return std::nullopt;
    // A centred baseline is not known yet, and cannot be 0 or less unless some signal is.
    const bool is_centred = rule_ && rule_->kind == TraceBaseline::Kind::centred;
    const auto lost = std::ranges::find_if(frame.rois, [&](const RoiMeans& means) {
        return (is_centred ? means.signal : means.baseline).value_or(1) <= 0;
    });
    if (lost == frame.rois.end()) return std::nullopt;
    has_warned_ = true;
    return fmt::format(
        "The ROI \"{}\" is no brighter than what is subtracted from it. A trace is empty wherever its "
        "baseline "
        "is 0 or less. Check {}.",
        rois_.at(lost - frame.rois.begin()).name, subtracts_neuropil ? "--neuropil" : "--background");
}

}  // namespace ringscope
