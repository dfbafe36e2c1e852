#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "core/base/clock.h"
#include "core/frame/format.h"

namespace ringscope {

struct RecorderBenchmark {
    /// From the first frame until all is synced; the median of several rounds that alternate.
    struct Throughput {
        FrameFormat format;
        double plain_mb_per_s = 0;  ///< A write call for each frame, with the recorder's syncing.
        double recorder_mb_per_s = 0;
    };
    struct Cost {
        std::int64_t frames = 0;
        Milliseconds per_frame{};
    };
    std::vector<Throughput> throughput;
    std::vector<Cost> cost;  ///< Of small frames, in recordings of 5,000 and 50,000.
};

/// Writes up to 1 GiB at a time (`quick`: 128 MiB) in a new folder inside `folder`, and removes it.
/// Throws Error.
RecorderBenchmark benchmark_recorder(const std::filesystem::path& folder, bool quick);

}  // namespace ringscope
