#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/clock.h"

namespace ringscope {

enum class Stage : std::uint8_t { capture, wait, upload, kernel, operate, lut, histogram, output, display };

struct Percentiles {
    Milliseconds median{};
    Milliseconds p99{};
};

struct StageSummary {
    Stage stage = Stage::capture;
    Percentiles time;
    bool in_kernel = false;  ///< Kernels made this transfer for most frames; `time` is what remained.
};

/// Frames lost since the source was opened, by cause.
struct Drops {
    std::int64_t source = 0;           ///< Never reached Ringscope.
    std::int64_t processing = 0;       ///< Delivered while no slot was free.
    std::int64_t display = 0;          ///< Processed, and replaced by a newer frame before the view took it.
    std::int64_t recorder = 0;         ///< Delivered while the recorder's pool was full.
    std::int64_t incomplete_sets = 0;  ///< Sets of channels that lacked a member, and so gave no frame.
    bool operator==(const Drops&) const = default;

    /// The recorder's count starts again with each frame format, so it may be the smaller one.
    Drops since(const Drops& before) const {
        return {source - before.source, processing - before.processing, display - before.display,
                std::max<std::int64_t>(0, recorder - before.recorder),
                incomplete_sets - before.incomplete_sets};
    }
};

/// The last few seconds, for the overlay.
struct TimingSummary {
    /// Those that ran, in a frame's order; `kernel` or its three parts. They are of the same frames as the
    /// latency, or of all if none was shown.
    std::vector<StageSummary> stages;
    std::optional<Percentiles> latency;  ///< Of the frames that reached the screen; empty if none did.
    double processed_fps = 0;            ///< 0 until there are two results, and once they have stopped.
    double shown_fps = 0;
    bool results_stopped = true;  ///< None has come, or the next one is overdue.
    bool frames_waiting = false;  ///< A frame has arrived after the newest one that has a result.
    Drops drops;
    Drops recent_drops;  ///< The part of `drops` that lies in these seconds.
};

}  // namespace ringscope
