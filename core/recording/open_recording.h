#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "core/settings/settings.h"
#include "core/sources/source.h"

namespace ringscope {

/// If `path` is the first part of a stack that Ringscope wrote: all of its parts as one source, and for a
/// recording with the times of its frames table and the sensor's bit depth. Otherwise null. Throws Error.
std::unique_ptr<Source> open_recording(const std::filesystem::path& path, const SourceSettings& settings);

struct PartLength {
    std::size_t number = 0;
    std::int64_t pages = 0;
};

/// The parts that open_recording plays, in order. Throws Error.
std::vector<PartLength> part_lengths(const std::filesystem::path& first);

}  // namespace ringscope
