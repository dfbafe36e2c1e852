#pragma once

#include <memory>
#include <stop_token>

#include "core/settings/settings.h"
#include "core/sources/source.h"

namespace ringscope {

/// Opens whatever `settings.location` names, with the frame limit, pixel size and frame interval applied.
/// It may take seconds, unless `stop` is requested. Throws Error, naming the cause.
std::unique_ptr<Source> open_source(const SourceSettings& settings, const std::stop_token& stop = {});

}  // namespace ringscope
