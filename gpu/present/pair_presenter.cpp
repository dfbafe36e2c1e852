#include <cmath>

#include "core/traces/trace_rules.h"
#include "gpu/present/presenter.h"
#include "gpu/present/ratio_dimmer.h"
#include "gpu/present/set_presenter.h"

namespace ringscope::gpu {
namespace {

/// An ROI's numbers in a ratio, from those of its two channels. F and F0 are each the ratio of two means,
/// since the mean of the pixels' ratios is biased wherever the second channel is noisy.
class RatioTrace {
public:
    explicit RatioTrace(const Recipe& recipe)
        : operation_(info_of(recipe.operation)), floor_(recipe.ratio_floor) {}

    /// `means` comes with the operation's own trace, which stays unless it follows from F and F0.
    void finish(RoiMeans& means, const RoiMeans& first, const RoiMeans& second, bool baseline_pending) const {
        means.raw = divided(first.raw, second.raw);
        if (!operation_.transforms) means.result = means.raw;
        if (!operation_.is_signed) return;
        const std::optional<double> signal = divided(first.signal, second.signal);
        const std::optional<double> baseline = divided(first.baseline, second.baseline);
        if (operation_.trace == TraceRule::relative_change) {
            means.signal = signal;
            if (!baseline_pending) means.baseline = baseline;
            means.result = against_baseline(TraceScale::change, means.signal, means.baseline);
        } else if (signal && baseline) {
            means.result = *signal - *baseline;
        }
    }

    bool needs_operations_trace() const { return operation_.transforms && !operation_.is_signed; }

private:
    std::optional<double> divided(std::optional<double> first, std::optional<double> second) const {
        if (!first || !second || *second <= floor_ || std::isnan(*first / *second)) return std::nullopt;
        return *first / *second;
    }

    const OperationInfo& operation_;
    double floor_;
};

/// A regression's result is a difference, and is traced like one: by its mean.
Recipe as_presented(Recipe recipe) {
    if (recipe.regresses()) recipe.operation = Operation::subtract;
    return recipe;
}

/// A ratio or a regression. The result is presented like that of one channel, and this adds what needs the
/// two channels themselves: their values under the cursor, and a ratio's traces and brightness.
class PairPresenter final : public SetPresenter {
public:
    PairPresenter(Device& device, const Recipe& recipe)
        : device_(device),
          presenter_(device, as_presented(recipe)),
          probes_(device, recipe.result_format().size) {
        if (recipe.divides()) ratio_.emplace(recipe);
    }

    void configure(const Job& job, const Route& route) override {
        const bool dims = ratio_ && job.display.ratio_brightness;
        Job of_result = job;
        if (ratio_ && !ratio_->needs_operations_trace()) of_result.masks.clear();
        presenter_.configure(of_result, dims ? without_direct(route) : route);
        if (ratio_ && (!channel_sums_ || job.masks != masks_)) {
            channel_sums_.emplace(device_, job.masks, job.recipe.channel(0));
            masks_ = job.masks;
        }
        const std::size_t bytes = PictureLayout(job).bytes;
        if (dimmer_ && (!dims || dimmer_->picture_bytes() != bytes)) dimmer_.reset();
        if (dims && !dimmer_) dimmer_.emplace(device_, job.recipe.result_format().size, bytes);
    }

    void retake_contrast() override {
        presenter_.retake_contrast();
        if (dimmer_) dimmer_->retake();
    }

    void render(const RawHistory& sets, const SetChain& chain, const cl::Buffer& image, const Extras& extras,
                Flight& flight) override {
        const std::vector<Planes>& planes = chain.planes();
        presenter_.render(chain.raw().history_of(0, sets), planes.back(),
                          dimmer_ ? dimmer_->undimmed() : image, extras, flight);
        if (dimmer_) dimmer_->dim(planes[0].input.buffer, planes[1].input.buffer, image, flight.logs);
    }

    void measure(const SetChain& chain, const Extras& extras, Flight& flight) override {
        const std::vector<Planes>& planes = chain.planes();
        StageLogs& logs = flight.logs;
        presenter_.measure(planes.back(), extras, flight);
        flight.channels.resize(2);
        for (std::size_t channel = 0; channel_sums_ && channel < 2; ++channel) {
            channel_sums_->start(planes[channel], planes[channel].input, flight.channels[channel].roi_sums,
                                 logs.measures(), logs.reads);
        }
        Flight& both = flight.channels.front();
        both.result.measurements.probes = probes_.start(extras.probes, planes[0].input, planes[1].input,
                                                        both.probes, logs.measures(), logs.reads);
    }

    void decode(Flight& flight) override {
        if (dimmer_) device_.wait_for(flight.logs.rendered());  // The summary was read before that kernel.
        presenter_.decode(flight);
        Measurements& frame = flight.result.measurements;
        std::vector<ProbeValue>& both = flight.channels.front().result.measurements.probes;
        Probes::decode(flight.channels.front().probes, both);
        for (std::size_t i = 0; i < both.size(); ++i)
            frame.probes[i].channels = {both[i].result[0], both[i].raw};

        if (ratio_) {
            decode_ratio_traces(flight);
        } else if (frame.baseline_pending) {
            for (RoiMeans& means : frame.rois) means.result.reset();
        }
    }

private:
    void decode_ratio_traces(Flight& flight) const {
        Measurements& frame = flight.result.measurements;
        const std::vector<RoiMeans> first = channel_sums_->decode(flight.channels[0].roi_sums, false);
        const std::vector<RoiMeans> second = channel_sums_->decode(flight.channels[1].roi_sums, false);
        frame.rois.resize(first.size());
        for (std::size_t i = 0; i < first.size(); ++i)
            ratio_->finish(frame.rois[i], first[i], second[i], frame.baseline_pending);
    }

    Device& device_;
    Presenter presenter_;
    Probes probes_;
    std::optional<RatioTrace> ratio_;
    std::vector<RoiMask> masks_;
    std::optional<RoiSums> channel_sums_;
    std::optional<RatioDimmer> dimmer_;
};

}  // namespace

std::unique_ptr<SetPresenter> make_pair_presenter(Device& device, const Recipe& recipe) {
    return std::make_unique<PairPresenter>(device, recipe);
}

}  // namespace ringscope::gpu
