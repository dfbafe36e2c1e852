#include <algorithm>

#include "core/sources/channels/layouts.h"
#include "core/sources/files/axes.h"

namespace ringscope {
namespace {

class PickedChannel final : public Source, private SlotSupply {
public:
    PickedChannel(std::unique_ptr<Source> sets, int channel) : sets_(std::move(sets)), info_(sets_->info()) {
        info_.channels = static_cast<int>(info_.channel_areas.size());
        require_choice_within({.channel = channel}, info_);
        whole_ = info_.format;
        area_ = info_.channel_areas[channel];
        pool_ = SlotPool::in_host_memory(2, whole_.bytes());
        info_.format.size = area_.size();
        info_.channel_areas.clear();
        info_.frames_per_set = 1;
        info_.shown.channel = channel;
    }

    const SourceInfo& info() const override { return info_; }
    void seek(std::int64_t frame) override { sets_->seek(frame); }
    std::vector<std::string> take_notices() override { return sets_->take_notices(); }

    ReadResult read(SlotSupply& slots, const std::stop_token& stop) override {
        ReadResult result = sets_->read(*this, stop);
        const auto* set = std::get_if<Frame>(&result);
        if (set == nullptr) return result;
        Frame frame{slots.take(), set->stamp};
        const std::size_t row_bytes = info_.format.row_bytes();
        const std::size_t left = area_.x * bytes_per_pixel(whole_.pixel.type);
        for (int y = 0; y < area_.height; ++y) {
            const auto row = set->slot.bytes().subspan((area_.y + y) * whole_.row_bytes() + left, row_bytes);
            std::ranges::copy(row, frame.slot.bytes().subspan(y * row_bytes).begin());
        }
        return frame;
    }

private:
    FrameLease take() override { return pool_->try_take().value(); }

    const std::unique_ptr<Source> sets_;
    SourceInfo info_;
    FrameFormat whole_;
    Rect area_;
    std::shared_ptr<SlotPool> pool_;
};

}  // namespace

std::unique_ptr<Source> picked_channel(std::unique_ptr<Source> sets, int channel) {
    return std::make_unique<PickedChannel>(std::move(sets), channel);
}

}  // namespace ringscope
