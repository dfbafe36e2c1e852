#include "gpu/steps/channel_frames.h"

#include "gpu/steps/chain.h"

namespace ringscope::gpu {
namespace {

bool channels_lie_in_place(const Recipe& recipe) {
    const Size size = recipe.cropped_format().size;
    if (recipe.merges() || size.width != recipe.source.size.width || size.pixels() != channel_pitch(recipe))
        return false;
    for (int channel = 0; channel < recipe.channel_count(); ++channel) {
        if (recipe.cropped_area(channel).y != channel * size.height) return false;
    }
    return true;
}

struct ChannelStores {
    explicit ChannelStores(const Recipe& recipe) {
        if (recipe.channel_count() == 1 || channels_lie_in_place(recipe)) return;
        count = recipe.merges() ? recipe.channel_count() : 1;
        buffers_each = raw_frames_needed(recipe.channel(0));
        bytes = channel_pitch(recipe) * bytes_per_pixel(recipe.source.pixel.type) * recipe.channel_count() /
                count;
    }

    std::size_t count = 0;
    std::size_t buffers_each = 0;
    std::size_t bytes = 0;
};

}  // namespace

std::size_t channel_pitch(const Recipe& recipe) {
    constexpr std::size_t tile = kernels::cpu_tile_pixels;
    return (recipe.cropped_format().size.pixels() + tile - 1) / tile * tile;
}

ChannelFrames::ChannelFrames(Device& device, const Recipe& recipe)
    : device_(device),
      set_width_(recipe.source.size.width),
      pitch_(recipe.merges() ? 0 : channel_pitch(recipe)) {
    const ChannelStores needed(recipe);
    if (needed.count == 0) return;
    for (int channel = 0; channel < recipe.channel_count(); ++channel)
        areas_.push_back(recipe.cropped_area(channel));
    stores_.resize(needed.count);
    for (Store& store : stores_) {
        for (std::size_t i = 0; i < needed.buffers_each; ++i)
            store.buffers.push_back(std::make_shared<const cl::Buffer>(device.allocate(needed.bytes)));
    }
}

void ChannelFrames::add_memory(const Recipe& recipe, DeviceMemory& memory) {
    const ChannelStores needed(recipe);
    memory.add(needed.bytes, needed.count * needed.buffers_each);
}

// The kernels run in order, so those of earlier frames have finished with the buffer that is used again.
void ChannelFrames::take(PixelType type, const FrameContext& frame) {
    pixel_bytes_ = static_cast<cl_uint>(bytes_per_pixel(type));
    if (stores_.empty()) return;
    for (Store& store : stores_) {
        if (store.history.size() == store.buffers.size()) store.history.pop_front();
        store.history.push_back(store.buffers[taken_ % store.buffers.size()]);
    }
    ++taken_;
    Kernel& kernel = device_.kernel("copy_area");
    const cl_uint stride = set_width_ * pixel_bytes_;
    for (std::size_t channel = 0; channel < areas_.size(); ++channel) {
        const Rect& area = areas_[channel];
        const cl_uint from = area.y * stride + area.x * pixel_bytes_;
        const cl_uint row_bytes = area.width * pixel_bytes_;
        const std::size_t pieces = (std::size_t{row_bytes} + 15) / 16 * area.height;
        device_.launch(kernel, device_.groups_for(kernel, pieces), frame.log, *frame.raw.back(), from, stride,
                       row_bytes, area.height, *history_of(channel, frame.raw).back(),
                       offset_bytes_of(channel));
    }
}

void ChannelFrames::restart() {
    for (Store& store : stores_) store.history.clear();
}

const RawHistory& ChannelFrames::history_of(std::size_t channel, const RawHistory& sets) const {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the pipeline's history outlives the frame
    return stores_.empty() ? sets : stores_[pitch_ == 0 ? channel : 0].history;
}

std::uint32_t ChannelFrames::offset_bytes_of(std::size_t channel) const {
    return static_cast<std::uint32_t>(channel * pitch_ * pixel_bytes_);
}

}  // namespace ringscope::gpu
