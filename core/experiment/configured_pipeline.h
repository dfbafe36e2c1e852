#pragma once

#include "core/experiment/shared_state.h"
#include "core/pipeline/caution_finder.h"
#include "core/pipeline/channel_aligner.h"
#include "core/pipeline/motion_cautions.h"

namespace ringscope {

/// Owns the pipeline, and keeps it on the newest settings that work. Processing thread only.
class ConfiguredPipeline {
public:
    ConfiguredPipeline(SharedState& shared, const std::stop_token& stop)
        : shared_(shared), builder_(shared.setup.open, stop) {}

    /// Outside a batch run, settings that do not work are refused in favour of those in force or, for a new
    /// source, of plainer ones. Throws Error if nothing can run, or DeviceError.
    void apply(const Settings& asked, const SourceInfo& source, int capture_slots);
    /// If the settings have a replay, the next apply takes those of this frame.
    std::int64_t replayed_frame = 0;
    /// Whether the next apply has the whole frame measured, if there is no ROI.
    bool traces_are_wanted = false;
    /// While this is set, apply throws for settings that do not work, as it does in a batch run.
    bool throws_refusals = false;
    /// The job no longer fits the frames to come.
    void forget_job() { ready_ = false; }
    /// The next apply makes a new pipeline.
    void discard();

    /// Returns whether `--align auto` has kept this raw frame, which the next apply measures.
    bool offer_for_alignment(const ImageView& frame) { return aligner_.take_if_wanted(frame); }

    /// For the cautions: call the first after the sinks have made their wishes, and the second with the
    /// result.
    void add_wishes(Extras& extras) const { cautions_.add_wishes(extras); }
    void inspect(const Measurements& frame);

    bool is_ready() const { return ready_; }
    Pipeline* operator->() { return pipeline_.get(); }
    /// While there is no job, the settings are those last asked for.
    const Provenance& in_force() const { return in_force_; }
    /// For noting the camera, the history and the baseline, which change without new settings.
    Provenance& notes() { return in_force_; }

private:
    void configure(const Settings& settings, int capture_slots);
    bool try_plainer_settings(Settings wanted, int capture_slots);
    void list_devices();
    void publish_cautions();

    SharedState& shared_;
    JobBuilder builder_;
    ChannelAligner aligner_;
    std::unique_ptr<Pipeline> pipeline_;
    bool ready_ = false;
    Provenance in_force_;
    std::optional<Route> listed_for_;
    std::vector<std::string> warnings_given_;
    CautionFinder cautions_;
    MotionCautions motion_cautions_;
    CautionTexts cautions_given_;
};

}  // namespace ringscope
