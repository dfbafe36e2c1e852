#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/pipeline/pipeline.h"
#include "gpu/device/device_set.h"

namespace ringscope::bench {

/// The device under test, and how long each figure may take.
struct Rig {
    std::shared_ptr<gpu::DeviceSet> devices;
    DeviceInfo info;
    bool quick = false;

    gpu::Device& device() const { return devices->open(info); }
    Seconds time_each() const { return Seconds(quick ? 0.2 : 1.0); }
    /// A pipeline on this device with the job's strategies, which are `auto` unless it names them.
    std::unique_ptr<Pipeline> pipeline(Job job) const;
};

using Cell = std::variant<std::string, double>;

struct Table {
    std::vector<std::string> columns;
    std::vector<std::vector<Cell>> rows;
};

std::string text_of(const Table& table);

/// Repeats `run` for about `time`, and at least five times, after a few runs that do not count.
void repeat_for(Seconds time, const std::function<void(bool counts)>& run);

/// The median duration of `run`, on the host's clock. `prepare` goes before each run, untimed.
double median_ms(
    Seconds time, const std::function<void()>& run, const std::function<void()>& prepare = [] {});

/// Three frames of noise, to be used in turn.
std::vector<Image> noise_frames(const FrameFormat& format);

/// 200 round ROIs on a square frame, each 1/32 of it wide.
std::vector<RoiMask> round_masks(int side);

/// Times frames one at a time. Each comes from a slot that has just been filled or, if `pageable`, from
/// ordinary memory.
std::vector<StageTimes> time_frames(Pipeline& pipeline, const std::vector<Image>& frames, Seconds time,
                                    bool pageable = false);

/// Measures the rate with the pipeline kept full. Each slot is filled with its own noise only once, because a
/// camera fills slots at no cost to the processor.
double frames_per_second(Pipeline& pipeline, const FrameFormat& format, Seconds time);

}  // namespace ringscope::bench
