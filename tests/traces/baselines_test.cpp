#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <random>

#include "core/traces/trace_collector.h"

namespace ringscope::test {
namespace {

std::optional<double> sorted_percentile(const std::deque<double>& queue, double percent) {
    std::vector<double> values;
    std::ranges::copy_if(queue, std::back_inserter(values),
                         [](double value) { return std::isfinite(value); });
    if (values.empty()) return std::nullopt;
    std::ranges::sort(values);
    const double rank = static_cast<double>(values.size() - 1) * (percent / 100);
    return std::lerp(values[static_cast<std::size_t>(std::floor(rank))],
                     values[static_cast<std::size_t>(std::ceil(rank))], rank - std::floor(rank));
}

TEST(RunningPercentile, EqualsSortingAsTheQueueGrowsAndShrinks) {
    std::mt19937 random(1);
    for (const double percent : {0.0, 8.0, 50.0, 99.5, 100.0}) {
        RunningPercentile running(percent);
        std::deque<double> queue;
        for (int step = 0; step < 1500; ++step) {
            const unsigned pushes_in_ten = step / 150 % 2 == 0 ? 7 : 2;
            if (queue.empty() || random() % 10 < pushes_in_ten) {
                const auto level = static_cast<double>(random() % 24);  // With many ties.
                queue.push_back(level == 0 ? NAN : level == 1 ? INFINITY : level - 12);
                running.push(queue.back());
            } else {
                queue.pop_front();
                running.pop();
            }
            ASSERT_EQ(running.value(), sorted_percentile(queue, percent)) << percent << " at " << step;
        }
    }
}

TEST(Events, AFlatTopIsOneEventAndARampOrAConstantHasNone) {
    std::vector<double> trace(100, 0.0);
    std::fill(trace.begin() + 30, trace.begin() + 61, 2.0);
    const std::vector<TraceEvent> events = find_events(trace, {}, {});
    ASSERT_EQ(events.size(), 1U);
    EXPECT_EQ(events[0].index, 45U);
    EXPECT_NEAR(events[0].prominence, 2, 1e-12);
    EXPECT_FALSE(events[0].half_width_s);
    EXPECT_FALSE(events_per_minute(events, {}));

    std::ranges::fill(trace, 0.1);
    EXPECT_TRUE(find_events(trace, {}, {}).empty());
    std::iota(trace.begin(), trace.end(), 0.0);
    EXPECT_TRUE(find_events(trace, {}, 0).empty());
    std::ranges::fill(trace, NAN);
    EXPECT_TRUE(find_events(trace, {}, {}).empty());
    EXPECT_FALSE(trace_noise(trace));
}

TEST(TraceCollector, FillsTheBaselinesFramesOnlyForPlotsAndOnlyFromTheirOwnBaseline) {
    Provenance provenance;
    provenance.settings.process.operation = Operation::dff;
    TraceCollector collector;
    collector.note_change(provenance);
    collector.take({.stamp = {0}, .rois = {{.signal = 500}}});
    provenance.baseline_from = 1;
    collector.note_change(provenance);
    collector.take({.stamp = {1}, .rois = {{.signal = 90}}});
    collector.take({.stamp = {2}, .rois = {{.result = 0.1, .signal = 110, .baseline = 100}}});

    const Trace filled = collector.traces(TraceCollector::BaselineFrames::filled).traces.at(0);
    EXPECT_EQ(filled.roi.name, "whole");
    EXPECT_TRUE(std::isnan(filled.values.at(0)));
    EXPECT_DOUBLE_EQ(filled.values.at(1), -0.1);
    EXPECT_DOUBLE_EQ(filled.values.at(2), 0.1);
    EXPECT_TRUE(
        std::isnan(collector.traces(TraceCollector::BaselineFrames::empty).traces.at(0).values.at(1)));
}

}  // namespace
}  // namespace ringscope::test
