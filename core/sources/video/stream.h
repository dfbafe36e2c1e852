#pragma once

#include <memory>
#include <stop_token>

#include "core/settings/settings.h"
#include "core/sources/source.h"

namespace ringscope {

/// Opens a URL ("SCHEME://...") or "gst:PIPELINE". Throws Error.
std::unique_ptr<Source> open_stream(const SourceSettings& settings, const std::stop_token& stop = {});

}  // namespace ringscope
