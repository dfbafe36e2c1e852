#include "gpu/steps/set_chain.h"

#include "core/base/error.h"

namespace ringscope::gpu {

SetChain::SetChain(Device& device, const Recipe& recipe, const References& references)
    : device_(device),
      size_(recipe.result_format().size),
      channels_(recipe.channel_count()),
      raw_(device, recipe) {
    const auto add = [&](const Recipe& own, const std::vector<ChosenStep>& steps) {
        const cl::Buffer reference =
            chains_.size() < references.size() ? references[chains_.size()] : cl::Buffer();
        chains_.emplace_back(device, own, steps, reference);
    };
    chains_.reserve(channels_ + 1);
    for (int channel = 0; channel < recipe.channel_count(); ++channel) {
        const Recipe own = recipe.channel(channel);
        add(own, own.steps());
    }
    if (const std::vector<ChosenStep> steps = recipe.combining_steps(); !steps.empty()) add(recipe, steps);
    planes_.resize(chains_.size());
}

DeviceMemory SetChain::memory_of(const Recipe& recipe) {
    DeviceMemory memory;
    ChannelFrames::add_memory(recipe, memory);
    for (int channel = 0; channel < recipe.channel_count(); ++channel) {
        const Recipe own = recipe.channel(channel);
        Chain::add_memory(own, own.steps(), memory);
    }
    Chain::add_memory(recipe, recipe.combining_steps(), memory);
    return memory;
}

void SetChain::run(PixelType raw_type, const FrameContext& frame) {
    raw_.take(raw_type, frame);
    for (std::size_t channel = 0; channel < channels_; ++channel) {
        const RawHistory& raw = raw_.history_of(channel, frame.raw);
        Planes& planes = planes_[channel];
        planes = {.image = {*raw.back(), raw_type}, .raw_offset_bytes = raw_.offset_bytes_of(channel)};
        if (channel > 0) {
            planes.shift = planes_.front().shift;
            planes.reference_shift = planes_.front().reference_shift;
            planes.template_version = planes_.front().template_version;
        }
        chains_[channel].run(planes, {raw, frame.stamp, frame.log});
    }
    if (chains_.size() == channels_) return;
    planes_.back() = {.image = planes_[0].input,
                      .reference = planes_[0].reference,
                      .second_image = planes_[1].input.buffer,
                      .second_reference = planes_[1].reference};
    chains_.back().run(planes_.back(), frame);
}

References SetChain::references() const {
    References references;
    for (const Planes& planes : planes_) references.push_back(planes.reference);
    return references;
}

void SetChain::restart_history() {
    raw_.restart();
    for (Chain& chain : chains_) chain.restart_history();
    for (Planes& planes : planes_) planes = {};
}

void SetChain::restart_baseline() {
    for (Chain& chain : chains_) chain.restart_baseline();
}

FrameFormat SetChain::baseline_format() const {
    return float_format({size_.width, size_.height * static_cast<int>(chains_.size())});
}

Image SetChain::download_baseline() const {
    Image baseline(baseline_format());
    const std::size_t bytes = float_format(size_).bytes();
    for (std::size_t i = 0; i < planes_.size(); ++i)
        device_.compute_queue().enqueueReadBuffer(planes_[i].reference, CL_TRUE, 0, bytes,
                                                  &baseline.bytes[i * bytes]);
    return baseline;
}

void SetChain::upload_baseline(const ImageView& baseline) {
    if (baseline.format != baseline_format())
        throw Error("The saved baseline differs from the result in size or type.");
    const FrameFormat each = float_format(size_);
    for (std::size_t i = 0; i < chains_.size(); ++i)
        chains_[i].upload_baseline({each, baseline.bytes.subspan(i * each.bytes(), each.bytes())});
}

}  // namespace ringscope::gpu
