#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/recording/recorded_sets.h"
#include "core/sources/channels/layouts.h"
#include "core/sources/channels/phase_doubt.h"
#include "core/sources/channels/set_source.h"

namespace ringscope {
namespace {

/// A frame's turn comes from a recording's table, from its position in any other file, or else from counting.
class InterleavedChannels final : public SetSource {
public:
    InterleavedChannels(std::unique_ptr<Source> source, const SourceSettings& settings)
        : SetSource(settings.channel_count()),
          source_(std::move(source)),
          limit_(settings.frames),
          recorded_(read_recorded_sets(settings.location, channels())),
          turns_(channels(), source_->info().live) {
        if (info().frames == 0) {
            throw Error(
                fmt::format("{} has no complete set of {} frames lit in turn.", info_.name, channels()));
        }
        if (recorded_) tell_of_recording();
        if (const auto frames = source_->info().frames; !recorded_ && frames && *frames % channels() != 0)
            tell_of_last_set(*frames / channels());
    }

    // A camera's rate may change with any call to its controls, so this is worked out on each call.
    const SourceInfo& info() const override {
        info_ = set_info(source_->info());
        if (info_.fps) *info_.fps /= channels();
        if (info_.frames) *info_.frames /= channels();
        if (recorded_) info_.frames = std::ssize(recorded_->sets);
        if (limit_) info_.frames = std::min(*limit_, info_.frames.value_or(*limit_));
        return info_;
    }

    ReadResult read(SlotSupply& slots, const std::stop_token& stop) override {
        if (limit_ && sets().next_set() >= *limit_) return EndOfSource{};
        ReadResult result = read_member(*source_, slots, stop);
        if (auto* member = std::get_if<Frame>(&result)) {
            const std::optional<Turn> turn = turn_of(member->stamp);
            return turn ? add(std::move(*member), *turn, slots) : EndOfSource{};
        }
        if (std::holds_alternative<FormatChanged>(result)) {
            restart_at(sets().next_set());
            if (info().live) turns_.note_restart();
        }
        if (std::holds_alternative<EndOfSource>(result) && !recorded_ && sets().is_mid_set())
            tell_of_last_set(sets().next_set());
        return result;
    }

    void seek(std::int64_t frame) override {
        restart_at(frame);
        if (!recorded_) return source_->seek(frame * channels());
        const bool exists = frame < std::ssize(recorded_->sets);
        const std::int64_t page = exists ? recorded_->sets[frame].first_page : std::ssize(recorded_->turns);
        source_->seek(frame == 0 ? 0 : page);
    }

    CameraControls* controls() override { return source_->controls(); }

    std::vector<std::string> take_notices() override {
        for (std::string& notice : source_->take_notices()) add_notice(std::move(notice));
        return Source::take_notices();
    }

private:
    /// Nothing for the last pages of a recording that was killed before their rows were written.
    std::optional<Turn> turn_of(const FrameStamp& stamp) {
        if (recorded_) {
            if (stamp.number >= std::ssize(recorded_->turns)) return std::nullopt;
            return recorded_->turns[stamp.number];
        }
        if (source_->info().seekable) return Turn::of(stamp.number, channels());
        const Turn turn = turns_.enter(stamp, sets().next_set());
        tell_of(turn.doubt);
        return turn;
    }

    void tell_of(const PhaseDoubt& doubt) {
        if (std::exchange(told_doubt_, doubt) == doubt) return;
        add_notice(in_words(doubt) + ". Check them, and if they are, use --swap-channels.");
    }

    void tell_of_last_set(std::int64_t complete) {
        if (std::exchange(has_told_of_last_set_, true) || (limit_ && *limit_ <= complete)) return;
        add_notice(fmt::format("The frames end in an incomplete set, which is dropped. Complete sets: {}.",
                               complete));
    }

    void tell_of_recording() {
        if (recorded_->incomplete > 0) {
            add_notice(
                fmt::format("Incomplete sets in this recording, which are dropped: {}. Complete sets: {}.",
                            recorded_->incomplete, recorded_->sets.size()));
        }
        if (const auto unlisted = source_->info().frames.value_or(0) - std::ssize(recorded_->turns);
            unlisted > 0)
            add_notice(fmt::format("Frames at the end whose channel is not known, and which are dropped: {}.",
                                   unlisted));
        const auto has_doubt = [](const Turn& turn) { return static_cast<bool>(turn.doubt); };
        const auto doubted = std::ranges::find_if(recorded_->turns, has_doubt);
        if (doubted != recorded_->turns.end()) add_notice(in_words(doubted->doubt) + '.');
    }

    const std::unique_ptr<Source> source_;
    const std::optional<std::int64_t> limit_;
    const std::optional<RecordedSets> recorded_;
    TurnCounter turns_;
    mutable SourceInfo info_;
    PhaseDoubt told_doubt_;
    bool has_told_of_last_set_ = false;
};

}  // namespace

std::unique_ptr<Source> interleaved_channels(std::unique_ptr<Source> source, const SourceSettings& settings) {
    return std::make_unique<InterleavedChannels>(std::move(source), settings);
}

}  // namespace ringscope
