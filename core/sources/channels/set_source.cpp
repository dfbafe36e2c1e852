#include "core/sources/channels/set_source.h"

#include <algorithm>

namespace ringscope {

class SetSource::MemberSlots final : public SlotSupply {
public:
    MemberSlots(SetSource& owner, const Source& source, SlotSupply& slots)
        : owner_(owner), source_(source), slots_(slots) {}

    FrameLease take() override {
        const SourceInfo& info = source_.info();
        if (info.slots_held == 0) {
            FrameLease lease = owner_.parts_->try_take().value();
            lease.point_at(owner_.part(owner_.sets_.next_phase(), slots_));
            return lease;
        }
        // Nobody knows yet which channel will land in a slot that waits in a driver's queue.
        if (auto lease = owner_.queued_ ? owner_.queued_->try_take() : std::nullopt) return std::move(*lease);
        owner_.queued_ = SlotPool::in_host_memory(info.slots_held + 2, info.format.bytes());
        return owner_.queued_->try_take().value();
    }

private:
    SetSource& owner_;
    const Source& source_;
    SlotSupply& slots_;
};

SetSource::SetSource(int channels)
    : channels_(channels), sets_(channels), parts_(std::make_shared<SlotPool>(nullptr)) {
    // A source may take a slot anew before it lets go of the last.
    for (std::size_t index = 0; index < 2; ++index) parts_->offer(index, {});
}

SourceInfo SetSource::set_info(SourceInfo member) const {
    const Size size = member.format.size;
    member.format.size = checked_frame_size(size.width, std::int64_t{size.height} * channels_);
    for (int phase = 0; phase < channels_; ++phase)
        member.channel_areas.push_back({0, phase * size.height, size.width, size.height});
    member.frames_per_set = channels_;
    member.slots_held = 0;
    return member;
}

std::span<std::byte> SetSource::part(int phase, SlotSupply& slots) {
    if (!set_.slot) set_.slot = slots.take();
    const std::size_t bytes = info().member_format().bytes();
    return set_.slot.bytes().subspan(static_cast<std::size_t>(phase) * bytes, bytes);
}

ReadResult SetSource::read_member(Source& source, SlotSupply& slots, const std::stop_token& stop) {
    member_.reset();
    MemberSlots supply(*this, source, slots);
    ReadResult result = source.read(supply, stop);
    if (std::holds_alternative<FormatChanged>(result) || std::holds_alternative<EndOfSource>(result)) {
        set_.slot = {};
        queued_.reset();
    }
    return result;
}

ReadResult SetSource::add(Frame member, const Turn& turn, SlotSupply& slots) {
    const SetCounter::Entry entry = sets_.enter(turn);
    FrameStamp& stamp = member.stamp;
    const std::int64_t sequence = std::exchange(stamp.number, entry.set);
    stamp.doubt = turn.doubt;
    if (entry.joins) {
        const std::span<std::byte> place = part(turn.phase, slots);
        if (place.data() != member.slot.bytes().data())
            std::copy_n(member.slot.bytes().begin(), place.size(), place.begin());
        const Milliseconds earlier = turn.phase == 0 ? Milliseconds() : set_.stamp.capture;
        if (turn.phase == 0) set_.stamp = stamp;
        set_.stamp.capture = earlier + stamp.capture;
        set_.stamp.arrival = stamp.arrival;
        set_.stamp.doubt = turn.doubt;
        set_.stamp.lost_before = 0;
    }
    stamp.member = {sequence, turn.cycle, turn.phase, entry.incomplete_before};
    member_ = std::move(member);
    if (!entry.completes) return NoFrame{};
    return std::exchange(set_, {});
}

void SetSource::restart_at(std::int64_t set) {
    member_.reset();
    set_ = {};
    sets_ = SetCounter(channels_, set);
}

}  // namespace ringscope
