#pragma once

#include <array>
#include <string_view>

#include "app/bench/limit.h"
#include "app/bench/opencv_baselines.h"

namespace ringscope::bench {

struct Case {
    std::string_view name;
    FrameFormat format;
};

/// `--quick` leaves out the last.
inline constexpr std::array cases{
    Case{"1080p-rgb8", {{1920, 1080}, {PixelType::rgb8, 8}}},
    Case{"1080p-float32", {{1920, 1080}, {PixelType::float32, 32}}},
    Case{"2048-mono16", {{2048, 2048}, {PixelType::mono16, 16}}},
    Case{"5760x3240-rgb8", {{5760, 3240}, {PixelType::rgb8, 8}}},
};

/// The standard job on the route that `auto` chooses, and what it is held against.
struct CaseReport {
    std::string_view name;
    Route route;
    StageTimes median;
    Milliseconds latency_p99{};
    Milliseconds pageable_latency{};
    double fps = 0;
    Limit limit;
    Baselines opencv;
    std::vector<RouteTrial> strategies;  ///< Every upload with every output.
    double auto_vs_best = 0;             ///< Of the latencies among those.
};

CaseReport run_case(const Rig& rig, const Case& which);

}  // namespace ringscope::bench
