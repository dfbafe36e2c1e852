#pragma once

#include <functional>
#include <memory>

#include "core/settings/settings.h"
#include "core/sources/source.h"

namespace ringscope {

/// Opens one location as it is. It is never asked for several channels.
using PlainOpener = std::function<std::unique_ptr<Source>(const SourceSettings&)>;

/// The source that `settings` describe, which with `channels` or `pair` delivers one frame for each complete
/// set. `frames` then counts sets. Throws Error.
std::unique_ptr<Source> open_channels(const SourceSettings& settings, const PlainOpener& open);

}  // namespace ringscope
