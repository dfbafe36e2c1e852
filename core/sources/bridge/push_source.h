#pragma once

#include <memory>
#include <stop_token>

#include "core/settings/settings.h"
#include "core/sources/bridge/push_location.h"
#include "core/sources/source.h"

namespace ringscope {

/// Listens for a script that sends frames with `ringscope.push`, and waits for its first frame. It takes one
/// sender after another. For a batch run it holds the sender back rather than drop a frame, and ends when
/// the sender closes. Throws Error.
std::unique_ptr<Source> open_push_source(const SourceSettings& settings, const std::stop_token& stop);

}  // namespace ringscope
