#pragma once

#include <optional>

#include "core/pipeline/devices.h"
#include "core/pipeline/job.h"
#include "core/settings/settings.h"
#include "core/sources/source.h"

namespace ringscope {

/// What made the numbers. It is saved beside every export and recording.
struct Provenance {
    Settings settings;
    SourceInfo source;
    std::optional<Recipe> recipe;  ///< Empty, like the route, while there is no pipeline.
    std::optional<Route> route;
    std::shared_ptr<const CameraSettings> camera;
    // The frames with which the pipeline's history and its `first:N` baseline last began.
    std::int64_t history_from = 0;
    std::int64_t baseline_from = 0;
    SharedImage baseline;  ///< Once it is complete.
    PhaseDoubt phase_doubt;
    // The same for a motion template that is made of frames.
    std::int64_t template_from = 0;
    SharedImage motion_template;
    bool operator==(const Provenance&) const = default;
};

}  // namespace ringscope
