#include "core/recording/recorded_sets.h"

#include <algorithm>
#include <utility>

#include "core/files/stack_files.h"
#include "core/recording/frames_table.h"
#include "core/recording/open_recording.h"
#include "core/recording/run_json.h"

namespace ringscope {
namespace {

bool begins_a_recording(const std::filesystem::path& path) {
    return StackMark::of(path) == StackMark{true, 0};
}

/// A row for each page, up to the first page that has none. A part that is gone takes its rows with it.
std::vector<CountedFrame> rows_of_pages(const CountedFrames& table, const std::vector<PartLength>& parts) {
    std::vector<CountedFrame> rows;
    for (const PartLength& part : parts) {
        if (part.number >= table.size()) break;
        const std::vector<CountedFrame>& listed = table[part.number];
        rows.insert(rows.end(), listed.begin(), listed.begin() + std::min(part.pages, std::ssize(listed)));
        if (std::ssize(listed) < part.pages) break;
    }
    return rows;
}

/// Gives the rows of a table their turns, one after another.
class RowTurns {
public:
    RowTurns(const CountedFrame& first, int channels, const std::optional<RunFacts>& facts)
        : channels_(channels),
          recorded_channels_(facts && facts->channels ? facts->channels->count : channels),
          counter_(channels, facts && facts->live, first.listed.sequence, doubt_at_start(first, facts)) {}

    Turn of(const CountedFrame& row, std::int64_t set) {
        const std::int64_t unrecorded = last_ ? row.listed.sequence - last_->listed.sequence - 1 : 0;
        Turn turn = row.set ? as_noted(row, set) : counted_anew(row, unrecorded, set);
        turn.after_skip = unrecorded != row.gap.lost_by_recorder;
        last_ = row;
        return turn;
    }

private:
    /// The table does not say what the source lost before the recording began.
    static PhaseDoubt doubt_at_start(const CountedFrame& first, const std::optional<RunFacts>& facts) {
        const bool may_have_lost = first.listed.sequence > 0 && (!facts || facts->live);
        return {may_have_lost ? PhaseDoubt::Cause::uncounted : PhaseDoubt::Cause::none};
    }

    Turn as_noted(const CountedFrame& row, std::int64_t set) {
        if (!last_ || last_->doubt != row.doubt) doubt_ = {row.doubt.cause, row.doubt ? set : 0};
        Turn turn = Turn::of(row.cycle * recorded_channels_ + row.phase, channels_);
        turn.doubt = doubt_;
        return turn;
    }

    Turn counted_anew(const CountedFrame& row, std::int64_t unrecorded, std::int64_t set) {
        return counter_.enter({.camera_number = row.camera_number,
                               .lost_before = unrecorded + row.gap.lost_by_source,
                               .after_outage = row.gap.outage},
                              set);
    }

    int channels_;
    int recorded_channels_;
    TurnCounter counter_;
    std::optional<CountedFrame> last_;
    PhaseDoubt doubt_;
};

RecordedSets sets_in_rows(const std::vector<CountedFrame>& rows, int channels,
                          const std::optional<RunFacts>& facts) {
    RecordedSets found;
    if (rows.empty()) return found;
    RowTurns turns(rows.front(), channels, facts);
    SetCounter counter(channels);
    for (const CountedFrame& row : rows) {
        const SetCounter::Entry entry =
            counter.enter(found.turns.emplace_back(turns.of(row, counter.next_set())));
        found.incomplete += entry.incomplete_before;
        if (!entry.completes) continue;
        found.sets.push_back({std::ssize(found.turns) - channels, row.set.value_or(row.listed.sequence),
                              row.listed.host_time_s});
    }
    if (counter.is_mid_set()) ++found.incomplete;
    return found;
}

RecordedSets sets_without_table(const std::vector<PartLength>& parts, int channels) {
    RecordedSets found;
    for (const PartLength& part : parts) {
        for (std::int64_t page = 0; page < part.pages; ++page) {
            Turn& turn = found.turns.emplace_back(Turn::of(std::ssize(found.turns), channels));
            turn.doubt = {PhaseDoubt::Cause::uncounted};
            if (turn.phase == channels - 1) found.sets.push_back({std::ssize(found.turns) - channels});
        }
    }
    found.incomplete = std::ssize(found.turns) % channels == 0 ? 0 : 1;
    return found;
}

}  // namespace

std::optional<ChannelLayout> layout_when_recorded(const SourceInfo& source) {
    using Kind = ChannelLayout::Kind;
    if (source.frames_per_set > 1) return ChannelLayout{Kind::interleaved, source.frames_per_set};
    if (source.channel_areas.empty()) return std::nullopt;
    return ChannelLayout{source.channel_areas.back().x > 0 ? Kind::left_right : Kind::top_bottom};
}

// The side files lie beside the real file, not beside a link to it.

std::optional<ChannelLayout> recorded_layout(const std::filesystem::path& path) {
    const auto facts =
        begins_a_recording(path) ? read_run_json(run_json_path(canonical(path))) : std::nullopt;
    return facts ? facts->channels : std::nullopt;
}

std::optional<RecordedSets> read_recorded_sets(const std::filesystem::path& path, int channels) {
    if (!begins_a_recording(path)) return std::nullopt;
    const std::filesystem::path first = canonical(path);
    const std::vector<PartLength> parts = part_lengths(first);
    const auto table = read_counted_frames(frames_table_path(first));
    if (!table) return sets_without_table(parts, channels);
    return sets_in_rows(rows_of_pages(*table, parts), channels, read_run_json(run_json_path(first)));
}

}  // namespace ringscope
