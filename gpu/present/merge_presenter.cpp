#include <algorithm>
#include <deque>
#include <utility>

#include "core/settings/per_channel.h"
#include "gpu/present/presenter.h"
#include "gpu/present/set_presenter.h"

namespace ringscope::gpu {
namespace {

/// The numbers of a merge, from those of its channels.
void gather_merged_numbers(const std::vector<Flight>& channels, Measurements& into) {
    const Measurements& first = channels.front().result.measurements;
    into.format = first.format;
    into.range = first.range;
    into.threshold = first.threshold;
    into.threshold_pixels = first.threshold_pixels;
    into.baseline_pending = first.baseline_pending;
    into.probes = first.probes;
    into.repeated = true;
    into.rois.resize(first.rois.size() * channels.size());
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        const Measurements& own = channels[channel].result.measurements;
        into.channels.push_back(own.channels.front());
        into.merged.push_back({own.range, own.threshold, own.threshold_pixels});
        into.repeated = into.repeated && own.repeated;
        for (std::size_t roi = 0; roi < own.rois.size(); ++roi)
            into.rois[roi * channels.size() + channel] = own.rois[roi];
        for (std::size_t probe = 0; probe < own.probes.size(); ++probe)
            into.probes[probe].channels.push_back(own.probes[probe].result[0]);
    }
}

/// Each channel is presented as if it were the only one, into a picture of its own. The pictures then add.
class MergePresenter final : public SetPresenter {
public:
    MergePresenter(Device& device, const Recipe& recipe)
        : device_(device), add_(device.kernel("add_pictures", {}, "channel_pictures")) {
        for (int channel = 0; channel < recipe.channel_count(); ++channel)
            presenters_.emplace_back(device, recipe.channel(channel));
    }

    void configure(const Job& job, const Route& route) override {
        const std::size_t bytes = PictureLayout(job).bytes;
        Job own = job;
        for (int channel = 0; channel < job.recipe.channel_count(); ++channel) {
            own.recipe = job.recipe.channel(channel);
            own.display = of_channel(job.display, channel);
            own.colours = job.merged_colours.at(channel);
            presenters_[channel].configure(own, without_direct(route));
            presenters_[channel].set_raw_colours(own.colours);
            if (bytes > allocated_bytes_) pictures_.at(channel) = device_.allocate(bytes);
        }
        allocated_bytes_ = std::max(allocated_bytes_, bytes);
        picture_vectors_ = static_cast<cl_uint>(bytes / sizeof(cl_uchar16));
        hidden_ = job.display.hidden_channels;
    }

    void retake_contrast() override {
        for (Presenter& presenter : presenters_) presenter.retake_contrast();
    }

    void render(const RawHistory& sets, const SetChain& chain, const cl::Buffer& image, const Extras& extras,
                Flight& flight) override {
        flight.channels.resize(presenters_.size());
        for_each_channel(flight, [&](std::size_t channel, Flight& own) {
            own.result = {{.stamp = flight.result.measurements.stamp},
                          {flight.result.picture.result, flight.result.picture.raw}};
            presenters_[channel].render(chain.raw().history_of(channel, sets), chain.planes()[channel],
                                        pictures_.at(channel), extras, own);
        });
        const auto shown = [&](int channel) {
            return hidden_.contains(channel) ? cl::Buffer() : pictures_.at(channel);
        };
        device_.launch(add_, device_.groups_for(add_, picture_vectors_), flight.logs.paints(), shown(0),
                       shown(1), shown(2), shown(3), picture_vectors_, image);
    }

    void measure(const SetChain& chain, const Extras& extras, Flight& flight) override {
        for_each_channel(flight, [&](std::size_t channel, Flight& own) {
            presenters_[channel].measure(chain.planes()[channel], extras, own);
        });
    }

    void decode(Flight& flight) override {
        device_.wait_for(flight.logs.rendered());  // The summaries were read before the pictures were added.
        for (std::size_t channel = 0; channel < presenters_.size(); ++channel)
            presenters_[channel].decode(flight.channels[channel]);
        gather_merged_numbers(flight.channels, flight.result.measurements);
        if (!flight.channels.front().result.values) return;

        flight.merged_values.clear();
        for (const Flight& own : flight.channels) {
            const std::span<const std::byte> bytes = own.result.values->bytes;
            flight.merged_values.insert(flight.merged_values.end(), bytes.begin(), bytes.end());
        }
        FrameFormat stacked = flight.result.measurements.format;
        stacked.size.height *= static_cast<int>(presenters_.size());
        flight.result.values = {stacked, flight.merged_values};
    }

private:
    /// Each channel's Flight borrows the frame's logs, so that they hold all commands in their order.
    static void for_each_channel(Flight& flight, const auto& use) {
        for (std::size_t channel = 0; channel < flight.channels.size(); ++channel) {
            Flight& own = flight.channels[channel];
            std::swap(own.logs, flight.logs);
            use(channel, own);
            std::swap(own.logs, flight.logs);
        }
    }

    Device& device_;
    Kernel& add_;
    std::deque<Presenter> presenters_;
    std::array<cl::Buffer, max_channels> pictures_;
    std::size_t allocated_bytes_ = 0;
    cl_uint picture_vectors_ = 0;
    std::set<int> hidden_;
};

}  // namespace

std::unique_ptr<SetPresenter> make_merge_presenter(Device& device, const Recipe& recipe) {
    return std::make_unique<MergePresenter>(device, recipe);
}

}  // namespace ringscope::gpu
