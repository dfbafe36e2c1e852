#include <fmt/format.h>

#include "core/base/error.h"
#include "core/sources/channels/layouts.h"

namespace ringscope {
namespace {

class SplitChannels final : public Source {
public:
    SplitChannels(std::unique_ptr<Source> source, bool side_by_side)
        : source_(std::move(source)), side_by_side_(side_by_side) {
        require_equal_halves();
    }

    const SourceInfo& info() const override {
        info_ = source_->info();
        const auto [width, height] = info_.format.size;
        const Size half = side_by_side_ ? Size{width / 2, height} : Size{width, height / 2};
        info_.channel_areas = {{0, 0, half.width, half.height},
                               {width - half.width, height - half.height, half.width, half.height}};
        return info_;
    }

    ReadResult read(SlotSupply& slots, const std::stop_token& stop) override {
        ReadResult result = source_->read(slots, stop);
        if (std::holds_alternative<FormatChanged>(result)) require_equal_halves();
        return result;
    }

    void seek(std::int64_t frame) override { source_->seek(frame); }
    CameraControls* controls() override { return source_->controls(); }
    std::vector<std::string> take_notices() override { return source_->take_notices(); }

private:
    void require_equal_halves() const {
        const Size size = info().format.size;
        const int side = side_by_side_ ? size.width : size.height;
        if (side % 2 == 0) return;
        throw Error(fmt::format("Cannot split {} into two equal halves: its {} of {} pixels is odd.",
                                info_.name, side_by_side_ ? "width" : "height", side));
    }

    const std::unique_ptr<Source> source_;
    const bool side_by_side_;
    mutable SourceInfo info_;
};

}  // namespace

std::unique_ptr<Source> split_channels(std::unique_ptr<Source> source, ChannelLayout::Kind halves) {
    return std::make_unique<SplitChannels>(std::move(source), halves == ChannelLayout::Kind::left_right);
}

}  // namespace ringscope
