#include "core/figure/trace_drawing.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/figure/colouring.h"
#include "core/figure/scales.h"

namespace ringscope {
namespace {

/// A longer step between two samples than this many of the usual ones is an outage.
constexpr double trace_outage_steps = 10;

/// Of the values that are not NaN; 0 if there are none.
template <typename Value>
double trace_quantile(std::vector<Value> values, double share) {
    std::erase_if(values, [](Value value) { return std::isnan(value); });
    if (values.empty()) return 0;
    const auto at =
        values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
    std::nth_element(values.begin(), at, values.end());
    return *at;
}

/// For each of the history's samples, the first of the picture's columns that it covers, and their end.
std::vector<std::pair<int, int>> heat_map_spans(const TraceHistory& history,
                                                const HeatMap::Request& request) {
    const auto& samples = history.samples();
    const double step = samples.size() > 1 ? history.usual_step() : request.x.hi - request.x.lo;
    const int width = request.most.width;
    const auto column_at = [&](double x) {
        const double column = (x - step / 2 - request.x.lo) / (request.x.hi - request.x.lo) * width;
        return static_cast<int>(std::lround(std::clamp(column, -1.0, width + 1.0)));
    };
    std::vector<std::pair<int, int>> spans;
    for (std::size_t i = 0; i < samples.size(); ++i) {
        const bool goes_on =
            i + 1 < samples.size() && samples[i + 1].x - samples[i].x <= trace_outage_steps * step;
        const int first = column_at(samples[i].x);
        const int end = std::max(first + 1, column_at(goes_on ? samples[i + 1].x : samples[i].x + step));
        spans.emplace_back(std::max(first, 0), request.shows(samples[i]) ? std::min(end, width) : 0);
    }
    return spans;
}

}  // namespace

TraceLine line_through(const TraceHistory& history, const SampleValue& value) {
    const double longest_step = trace_outage_steps * history.usual_step();
    TraceLine line;
    for (const TraceHistory::Sample& sample : history.samples()) {
        // A line across an outage would look like cells at rest.
        if (!line.empty() && sample.x - line.back().x > longest_step)
            line.push_back({sample.x, std::nan("")});
        const TraceHistory::Extremes extremes = value(sample);
        line.push_back({sample.x, extremes.lo});
        if (sample.frames > 1) line.push_back({sample.x, extremes.hi});
    }
    return line;
}

TraceLine shift_line(const TraceHistory& history, TraceHistory::Extremes TraceHistory::Shifts::*axis) {
    return line_through(history, [axis](const TraceHistory::Sample& sample) { return sample.shifts.*axis; });
}

std::vector<Vertex> shifts_at_limit(const TraceHistory& history) {
    std::vector<Vertex> points;
    for (const TraceHistory::Sample& sample : history.samples()) {
        const auto& [dx, dy, at_limit] = sample.shifts;
        const auto is_nearer = [](float a, float b) { return std::abs(a) < std::abs(b); };
        if (at_limit) points.push_back({sample.x, std::max({dx.lo, dx.hi, dy.lo, dy.hi}, is_nearer)});
    }
    return points;
}

std::optional<Range> range_of(const TraceLine& line) {
    Range range{std::nan(""), std::nan("")};
    for (const Vertex& point : line) range = {std::fmin(range.lo, point.y), std::fmax(range.hi, point.y)};
    return std::isnan(range.lo) ? std::nullopt : std::optional(range);
}

TraceStack TraceStack::of(std::span<const TraceLine> lines) {
    std::vector<double> spans;
    for (const TraceLine& line : lines) {
        const Range range = range_of(line).value_or(Range{});
        spans.push_back(range.hi > range.lo ? range.hi - range.lo : std::nan(""));
    }
    // Such as the dF/F of an ROI whose baseline is nearly zero.
    constexpr double outlier_factor = 30;
    const double usual_span = trace_quantile(spans, 0.9);
    TraceStack stack;
    double widest = 0;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        std::vector<double> values;
        values.reserve(lines[i].size());
        for (const Vertex& point : lines[i]) values.push_back(point.y);
        const bool is_outlier = spans[i] > outlier_factor * usual_span;
        const double gain = is_outlier ? std::pow(10.0, -std::ceil(std::log10(spans[i] / usual_span))) : 1;
        stack.rows.push_back({trace_quantile(std::move(values), 0.5), gain});
        widest = std::fmax(widest, spans[i] * gain);
    }
    // Among many rows, a peak may reach into those above it. Otherwise all would be flat.
    const auto count = static_cast<double>(lines.size());
    if (widest > 0) stack.step = widest / std::clamp(0.75 + count / 25, 0.9, 2.6);
    stack.heights = {0.8 - count, 0.2};
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const auto range = range_of(lines[i]);
        if (!range) continue;
        stack.heights = {std::min(stack.heights.lo, stack.height_of(i, range->lo)),
                         std::max(stack.heights.hi, stack.height_of(i, range->hi))};
    }
    return stack;
}

HeatMap HeatMap::of(const TraceHistory& history, const Request& request) {
    const auto& samples = history.samples();
    const std::size_t traces = request.columns.size();
    const std::size_t rows =
        std::clamp<std::size_t>(traces, 1, static_cast<std::size_t>(request.most.height));
    Image values({{request.most.width, static_cast<int>(rows)}, {PixelType::float32, 32}});
    const std::span<float> cells = values.samples<float>();
    std::ranges::fill(cells, std::numeric_limits<float>::quiet_NaN());
    const auto spans = heat_map_spans(history, request);
    std::vector<TraceHistory::Extremes> trace(samples.size());
    std::vector<float> middles(samples.size());
    for (std::size_t i = 0; i < traces; ++i) {
        std::ranges::transform(samples, trace.begin(),
                               [&](const auto& sample) { return sample.rois[request.columns[i]]; });
        std::ranges::transform(trace, middles.begin(),
                               [](const auto& both) { return both.lo / 2 + both.hi / 2; });
        const auto zero = static_cast<float>(request.from_median ? trace_quantile(middles, 0.5) : 0);
        const auto row = cells.subspan(i * rows / traces * static_cast<std::size_t>(request.most.width));
        for (std::size_t at = 0; at < trace.size(); ++at) {
            const float value = (middles[at] < zero ? trace[at].lo : trace[at].hi) - zero;
            for (int column = spans[at].first; column < spans[at].second; ++column) {
                float& cell = row[static_cast<std::size_t>(column)];
                if (std::isnan(cell) || std::abs(value) > std::abs(cell)) cell = value;
            }
        }
    }

    const std::vector<float> all(cells.begin(), cells.end());
    Range range{trace_quantile(all, 0.02), trace_quantile(all, 0.998)};
    if (range.hi <= range.lo) range = {trace_quantile(all, 0), trace_quantile(all, 1)};
    static const ColourMap colours = load_colour_map("viridis");
    const ColouredImage layer{std::move(values), {colours, rounded_outwards(range), {}}};
    return {added_colours({&layer, 1}, request.empty), colours, layer.key.range};
}

}  // namespace ringscope
