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
    bool operator==(const Provenance&) const = default;
};

}  // namespace ringscope
