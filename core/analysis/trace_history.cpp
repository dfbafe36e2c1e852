#include "core/analysis/trace_history.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace ringscope {
namespace {

using TraceSample = TraceHistory::Sample;

TraceHistory::Extremes extremes_of_one(std::optional<double> value) {
    if (!value || !(std::abs(*value) <= std::numeric_limits<float>::max())) return {};
    return {static_cast<float>(*value), static_cast<float>(*value)};
}

TraceHistory::Shifts extremes_of_one(const Shift& shift) {
    if (!shift.score) return {};  // The frame could not be matched.
    return {extremes_of_one(shift.dx), extremes_of_one(shift.dy), shift.at_limit};
}

void absorb_extremes(TraceHistory::Extremes& into, const TraceHistory::Extremes& other) {
    into = {std::fmin(into.lo, other.lo), std::fmax(into.hi, other.hi)};
}

void absorb_extremes(TraceHistory::Shifts& into, const TraceHistory::Shifts& other) {
    absorb_extremes(into.dx, other.dx);
    absorb_extremes(into.dy, other.dy);
    into.at_limit = into.at_limit || other.at_limit;
}

void absorb_sample(TraceSample& into, const TraceSample& later) {
    into.frames += later.frames;
    for (std::size_t i = 0; i < into.rois.size(); ++i) absorb_extremes(into.rois[i], later.rois[i]);
    absorb_extremes(into.shifts, later.shifts);
}

/// Follows the line through the two samples around `value`, from one of their coordinates to the other.
template <typename From, typename To>
double along_samples(const std::deque<TraceSample>& samples, double value, From TraceSample::*from,
                     To TraceSample::*to) {
    const auto number = [](auto coordinate) { return static_cast<double>(coordinate); };
    if (samples.size() < 2) return number(samples.front().*to);
    const auto after =
        std::partition_point(samples.begin() + 1, samples.end() - 1,
                             [&](const TraceSample& sample) { return number(sample.*from) < value; });
    const TraceSample& before = *(after - 1);
    const double step = number((*after).*from - before.*from);
    return std::lerp(number(before.*to), number((*after).*to),
                     step > 0 ? (value - number(before.*from)) / step : 0);
}

}  // namespace

TraceRow TraceRow::of(const Measurements& frame) {
    TraceRow row{frame.stamp.number, frame.stamp.time};
    row.means.reserve(frame.rois.size());
    for (const RoiMeans& means : frame.rois) row.means.push_back(means.result);
    row.shift = frame.shift;
    return row;
}

TraceHistory TraceHistory::of(const TraceSet& set, std::size_t first, std::size_t end) {
    TraceHistory history;
    history.in_seconds_ = !set.times_s.empty();
    history.has_shifts_ = !set.shifts.empty();
    const std::size_t group = (end - first + capacity - 1) / capacity;
    for (std::size_t from = first; from < end; from += group) {
        const std::size_t to = std::min(from + group, end);
        Sample sample{set.frames[from], static_cast<std::int64_t>(to - from), x_in(set, from)};
        sample.rois.reserve(set.traces.size());
        for (const Trace& trace : set.traces) {
            Extremes& extremes = sample.rois.emplace_back();
            for (std::size_t i = from; i < to; ++i)
                absorb_extremes(extremes, extremes_of_one(trace.values[i]));
        }
        for (std::size_t i = from; i < to && history.has_shifts_; ++i)
            absorb_extremes(sample.shifts, extremes_of_one(set.shifts[i]));
        history.samples_.push_back(std::move(sample));
    }
    return history;
}

void TraceHistory::add(const TraceRow& row) {
    while (!samples_.empty() && samples_.back().frame + samples_.back().frames > row.frame)
        samples_.pop_back();
    if (samples_.empty() || samples_.back().rois.size() != row.means.size() ||
        in_seconds_ != row.time.has_value()) {
        *this = {};
        in_seconds_ = row.time.has_value();
    }
    Sample sample{row.frame, 1, row.time ? row.time->count() : static_cast<double>(row.frame), {}};
    sample.rois.reserve(row.means.size());
    for (const auto& mean : row.means) sample.rois.push_back(extremes_of_one(mean));
    if (row.shift) sample.shifts = extremes_of_one(*row.shift);
    has_shifts_ = has_shifts_ || row.shift;
    if (!samples_.empty() && samples_.back().frames < frames_per_sample_)
        return absorb_sample(samples_.back(), sample);
    samples_.push_back(std::move(sample));
    if (samples_.size() > capacity) halve();
}

void TraceHistory::reorder(const RoiOrder& order) {
    for (Sample& sample : samples_) sample.rois = reordered(sample.rois, order);
}

void TraceHistory::keep_last(double span) {
    const std::size_t before = samples_.size();
    while (samples_.size() > 2 && samples_[1].x <= samples_.back().x - span) samples_.pop_front();
    // After a change to a shorter span there is room for more detail.
    const bool too_coarse = samples_.size() < before && samples_.size() < capacity / 4;
    if (too_coarse && samples_.front().frames == frames_per_sample_) {
        frames_per_sample_ =
            std::max<std::int64_t>(1, frames_per_sample_ * std::ssize(samples_) / std::int64_t{capacity / 2});
    }
}

double TraceHistory::usual_step() const {
    std::vector<double> steps;
    for (std::size_t i = 1; i < samples_.size(); ++i) steps.push_back(samples_[i].x - samples_[i - 1].x);
    if (steps.empty()) return 0;
    const auto middle = steps.begin() + std::ssize(steps) / 2;
    std::nth_element(steps.begin(), middle, steps.end());
    return *middle;
}

double TraceHistory::x_of(double frame) const {
    return along_samples(samples_, frame, &Sample::frame, &Sample::x);
}

double TraceHistory::x_of(std::int64_t frame, std::optional<Seconds> time) const {
    return time && in_seconds_ ? time->count() : x_of(static_cast<double>(frame));
}

const TraceHistory::Sample& TraceHistory::nearest(double x) const {
    auto after = std::ranges::lower_bound(samples_, x, {}, &Sample::x);
    if (after == samples_.begin()) return *after;
    return after == samples_.end() || x - (after - 1)->x < after->x - x ? *(after - 1) : *after;
}

double TraceHistory::frame_at(double x) const {
    return along_samples(samples_, x, &Sample::x, &Sample::frame);
}

void TraceHistory::halve() {
    frames_per_sample_ *= 2;
    std::deque<Sample> merged;
    for (Sample& sample : samples_) {
        if (!merged.empty() && merged.back().frames + sample.frames <= frames_per_sample_) {
            absorb_sample(merged.back(), sample);
        } else {
            merged.push_back(std::move(sample));
        }
    }
    samples_ = std::move(merged);
}

}  // namespace ringscope
