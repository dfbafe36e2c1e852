#pragma once

#include "core/settings/settings.h"

namespace ringscope {

/// `ringscope info`. Throws Error.
void run_info(const SourceSettings& settings, bool json);

}  // namespace ringscope
