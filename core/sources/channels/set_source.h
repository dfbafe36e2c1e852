#pragma once

#include "core/sources/channels/set_counter.h"
#include "core/sources/source.h"

namespace ringscope {

/// What the sources have in common that make one frame of several, with the channels from top to bottom.
/// A member is read straight into its part of the set's slot, unless its camera queues slots ahead.
class SetSource : public Source {
public:
    std::optional<Frame> take_member() final { return std::exchange(member_, std::nullopt); }

protected:
    explicit SetSource(int channels);

    /// `member` with the size and the areas of a set. Throws Error if that is too large.
    SourceInfo set_info(SourceInfo member) const;
    /// Reads one frame of `source`. Pass it to `add`.
    ReadResult read_member(Source& source, SlotSupply& slots, const std::stop_token& stop);
    /// Returns the set if `member` completes it, and otherwise NoFrame.
    ReadResult add(Frame member, const Turn& turn, SlotSupply& slots);
    /// Forgets the members so far. The next complete set has this number.
    void restart_at(std::int64_t set);

    int channels() const { return channels_; }
    const SetCounter& sets() const { return sets_; }

private:
    class MemberSlots;

    std::span<std::byte> part(int phase, SlotSupply& slots);

    const int channels_;
    SetCounter sets_;
    Frame set_;  ///< The one that is being filled.
    std::optional<Frame> member_;
    std::shared_ptr<SlotPool> parts_;  ///< Its slots have no memory: they are pointed at a part of the set.
    std::shared_ptr<SlotPool> queued_;
};

}  // namespace ringscope
