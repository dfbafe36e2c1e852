#include "core/sources/read_image.h"

namespace ringscope {
namespace {

class FreshSlots final : public SlotSupply {
public:
    explicit FreshSlots(const Source& source) : source_(source) {}
    FrameLease take() override {
        return SlotPool::in_host_memory(1, source_.info().format.bytes())->try_take().value();
    }

private:
    const Source& source_;
};

}  // namespace

std::optional<StampedImage> read_image(Source& source) {
    FreshSlots slots(source);
    while (true) {
        const ReadResult read = source.read(slots, {});
        if (std::holds_alternative<EndOfSource>(read)) return std::nullopt;
        if (const auto* frame = std::get_if<Frame>(&read)) {
            return StampedImage{Image(ImageView{source.info().format, frame->slot.bytes()}), frame->stamp};
        }
    }
}

}  // namespace ringscope
