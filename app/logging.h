#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ringscope {

/// Sends the log to a rotating file in state_folder() and, if a level was asked for, to standard error.
void start_logging(const std::optional<std::string>& level);
void stop_logging();

/// "ringscope: TEXT" on standard error, as one line whatever `text` holds.
void print_message(std::string_view text);

}  // namespace ringscope
