#pragma once

#include "app/options.h"
#include "core/experiment/closed_loop.h"

namespace ringscope {

/// Throws UsageError if the trigger and its output, as typed, could not work. `settings` are those of
/// `options` alone.
void check_loop_options(const Options& options, const Settings& settings, bool is_window);

/// What the trigger did and how many bytes were marked, in whole lines. Empty if neither was asked for.
std::string loop_summary(const Options& options, const StreamStatus& status, const ClosedLoop& loop);

}  // namespace ringscope
