#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/pipeline/caution.h"
#include "core/pipeline/devices.h"
#include "core/pipeline/job.h"
#include "core/recording/recording.h"
#include "core/sources/camera_controls.h"
#include "core/sources/source.h"
#include "core/timing/timing_summary.h"

namespace ringscope {

/// Those before `running` mean that no frame has been processed yet under the newest settings.
enum class RunState : std::uint8_t {
    idle,  ///< No source.
    opening,
    preparing,  ///< Compiling kernels, measuring strategies or reading a reference.
    running,
    paused,
    ended,  ///< A file's last frame has been processed.
    waiting_for_trigger,
    waiting_for_sender,
    stalled,
    unplugged,
    failed,  ///< See `failure`. New settings may help.
};

/// How a stream stands at one moment.
struct StreamStatus {
    RunState state = RunState::idle;
    std::string failure;
    std::uint64_t generation = 0;  ///< Grows with each source opened, so that plots know to start afresh.
    std::uint64_t refusals = 0;    ///< Grows each time that Stream::settings falls back to those in force.
    std::string last_refusal;      ///< Its cause.
    bool awaits_first_sender = false;  ///< A `push:` source is `opening` until a script sends a frame.
    std::optional<SourceInfo> source;
    std::optional<CameraState> camera;
    std::optional<Recipe> recipe;           ///< What is really being computed, defaults filled in.
    ColourMap colours = grey_map();         ///< The map in use, with gamma.
    std::vector<ColourMap> merged_colours;  ///< The same for each channel of a merge.
    std::optional<Route> route;
    std::vector<DeviceInfo> devices;
    std::int64_t frames_processed = 0;
    std::int64_t frames_repeated = 0;
    std::int64_t repeats_skipped = 0;  ///< By `--skip-repeats`. They are neither processed nor dropped.
    CautionTexts cautions;
    TimingSummary timing;
    bool exporting = false;
    RecordingStatus recording;
    std::vector<Marker> markers;
};

}  // namespace ringscope
