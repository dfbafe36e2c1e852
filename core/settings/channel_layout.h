#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "core/settings/settings.h"

namespace ringscope {

/// As `--channels` takes it. See value_text.h.
void parse_value(std::string_view text, ChannelLayout& value);
std::string value_text(const ChannelLayout& value);

/// Where each channel lies after ProcessSettings::channel_swap.
inline std::vector<Rect> swapped_areas(std::vector<Rect> areas, int swap) {
    if (!areas.empty()) std::rotate(areas.begin(), areas.begin() + swap % std::ssize(areas), areas.end());
    return areas;
}

inline bool has_layout(const SourceSettings& source, ChannelLayout::Kind kind) {
    return source.channels && source.channels->kind == kind;
}

}  // namespace ringscope
