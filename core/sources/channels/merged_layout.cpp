#include "core/sources/channels/merged_layout.h"

#include <algorithm>
#include <numeric>

#include "core/base/error.h"
#include "core/files/stack_files.h"
#include "core/settings/channel_layout.h"
#include "core/sources/back_ends.h"
#include "core/sources/demo/demo_source.h"

namespace ringscope {

std::optional<ChannelLayout> demo_layout(const std::string& location) {
    const auto* scene = std::ranges::find(demo_listings, location, &DemoListing::location);
    if (scene == demo_listings.end() || scene->channels.empty()) return std::nullopt;
    ChannelLayout layout;
    parse_value(scene->channels, layout);
    return layout;
}

std::optional<ChannelLayout> merged_layout(const std::string& location) try {
    const SourceBackEnd& back_end = back_end_for(location);
    if (back_end.locations != LocationKind::path) return demo_layout(location);
    // A recording gets its channels by being opened as recorded.
    if (StackMark::of(location).value_or(StackMark()).recording) return std::nullopt;
    const int count = std::min(back_end.open({.location = location}, {})->info().channels, max_channels);
    if (count < 2) return std::nullopt;
    ChannelLayout layout{ChannelLayout::Kind::listed, count, std::vector<int>(count)};
    std::iota(layout.listed.begin(), layout.listed.end(), 0);
    return layout;
} catch (const Error&) {
    // Opening the file says what is wrong with it.
    return std::nullopt;
}

}  // namespace ringscope
