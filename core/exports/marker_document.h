#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>

#include "core/recording/recording.h"

namespace ringscope {

enum class UnknownTime : std::uint8_t { null, left_out };

/// Sets "markers" in the JSON beside a recording or an export and, if any of them is a firing, "triggers".
void write_markers(nlohmann::ordered_json& root, std::span<const Marker> markers, UnknownTime unknown_time);

}  // namespace ringscope
