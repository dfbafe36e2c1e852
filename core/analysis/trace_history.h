#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <optional>
#include <vector>

#include "core/pipeline/result.h"
#include "core/rois/roi_matching.h"
#include "core/traces/trace_set.h"

namespace ringscope {

/// One processed frame's ROI means.
struct TraceRow {
    std::int64_t frame = 0;
    std::optional<Seconds> time;
    std::vector<std::optional<double>> means;  ///< In the order of trace_rois.
    std::optional<Shift> shift;

    static TraceRow of(const Measurements& frame);
};

/// The time of the set's frame at `index` in seconds, or else its number.
inline double x_in(const TraceSet& set, std::size_t index) {
    return set.times_s.empty() ? static_cast<double>(set.frames[index]) : set.times_s[index];
}

/// Traces for a plot, in bounded memory. When they grow too long, neighbouring frames share a sample, which
/// keeps their lowest and highest values: a spike of one frame stays visible.
class TraceHistory {
public:
    /// Both are NaN where there was no value.
    struct Extremes {
        float lo = std::numeric_limits<float>::quiet_NaN();
        float hi = std::numeric_limits<float>::quiet_NaN();
    };
    struct Shifts {
        Extremes dx;
        Extremes dy;
        bool at_limit = false;  ///< In any of the frames.
    };
    struct Sample {
        std::int64_t frame = 0;  ///< The first.
        std::int64_t frames = 0;
        double x = 0;  ///< The first frame's time in seconds, or else its number.
        std::vector<Extremes> rois;
        Shifts shifts;
    };

    static constexpr std::size_t capacity = 2048;

    /// The set's frames from index `first` up to `end`. Each has a sample of its own if there is room.
    static TraceHistory of(const TraceSet& set, std::size_t first, std::size_t end);
    static TraceHistory of(const TraceSet& set) { return of(set, 0, set.frames.size()); }

    /// A row that goes back in time, as after a seek, replaces everything from its frame on.
    void add(const TraceRow& row);
    /// For another list of ROIs. Those that are new have no values so far.
    void reorder(const RoiOrder& order);
    /// Forgets what lies more than `span` before the newest sample.
    void keep_last(double span);

    const std::deque<Sample>& samples() const { return samples_; }
    bool in_seconds() const { return in_seconds_; }
    bool has_shifts() const { return has_shifts_; }
    /// The median distance from one sample to the next; 0 with fewer than two.
    double usual_step() const;
    /// Linear between the samples, and beyond them. There must be a sample.
    double x_of(double frame) const;
    /// A marker's place: its time, if both it and the samples have one.
    double x_of(std::int64_t frame, std::optional<Seconds> time) const;
    double frame_at(double x) const;
    /// There must be a sample.
    const Sample& nearest(double x) const;

private:
    void halve();

    std::deque<Sample> samples_;
    std::int64_t frames_per_sample_ = 1;
    bool in_seconds_ = false;
    bool has_shifts_ = false;
};

}  // namespace ringscope
