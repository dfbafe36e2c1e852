#pragma once

#include "app/options.h"

namespace ringscope {

/// What `--also SOURCE` and each `--also-set NAME=VALUE` ask of a second camera; null if there is none.
/// Throws UsageError, or Error for a file that cannot be read.
std::shared_ptr<const Options> second_camera_options(const std::optional<std::string>& source,
                                                     const std::vector<std::string>& assignments,
                                                     bool as_recorded);

/// Adds what the second camera writes and reads.
void add_second_camera_files(const Options& options, std::vector<Output>& outputs,
                             std::vector<std::filesystem::path>& inputs);

}  // namespace ringscope
