#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "core/settings/settings.h"
#include "core/sources/channels/set_counter.h"
#include "core/sources/source.h"

// How the channels lie in a recording. A split sensor gives a page for each set. All other channels give a
// page for each member, and so reopen as interleaved.

namespace ringscope {

/// How a recording of `source` is to be opened. Nothing if it has one channel.
std::optional<ChannelLayout> layout_when_recorded(const SourceInfo& source);

inline int pages_per_set(const std::optional<ChannelLayout>& layout) {
    return layout && layout->kind == ChannelLayout::Kind::interleaved ? layout->count : 1;
}

/// What the run.json beside `path` says. Nothing if that is no recording, or has one channel. Throws Error.
std::optional<ChannelLayout> recorded_layout(const std::filesystem::path& path);

struct RecordedSets {
    struct Set {
        std::int64_t first_page = 0;
        std::optional<std::int64_t> live_number;  ///< What run.json calls its frame. Empty without a table.
        double host_time_s = 0;
    };

    std::vector<Turn> turns;  ///< By page. After a kill, the last pages may have none.
    std::vector<Set> sets;    ///< The complete ones.
    std::int64_t incomplete = 0;
};

/// The sets of a recording whose pages were lit in turn, whether or not the live run knew that. Nothing if
/// `path` is no recording. Throws Error.
std::optional<RecordedSets> read_recorded_sets(const std::filesystem::path& path, int channels);

}  // namespace ringscope
