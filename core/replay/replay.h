#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/frame/image.h"
#include "core/recording/recording.h"
#include "core/settings/settings_document.h"

// The course of a recorded experiment, which Settings::replay carries to wherever the file is run.
// Frames are positions in the recording, from 0.

namespace ringscope {

/// A `first:N` baseline as the live run had it. A recording saves it if it lacks the frames that made it.
struct SavedBaseline {
    Image image;
    ProcessSettings process;            ///< What it was taken under.
    bool has_other_background = false;  ///< That ROI has been moved since.

    bool fits(const ProcessSettings& other) const;
};

/// The same for a motion template that was made of frames.
struct SavedTemplate {
    std::shared_ptr<const Image> image;
    ProcessSettings process;
};

/// What holds from `frame` until the next stage.
struct ReplayStage {
    std::int64_t frame = 0;  ///< Never a skipped one.
    ProcessSettings process;
    DisplaySettings display;
    /// Shared while they stay the same. An ROI has one name in all stages: its last.
    std::shared_ptr<const std::vector<Roi>> rois;

    // What happens before `frame` is processed, apart from what new settings bring about by themselves.
    bool restarts_history = false;
    bool restarts_baseline = false;
    std::shared_ptr<const SavedBaseline> saved_baseline;

    TraceSettings traces;
    bool restarts_template = false;
    std::optional<SavedTemplate> saved_template;  ///< Unlike the baseline, every stage that it serves has it.

    /// The complete template, if there is one that suits the settings.
    std::shared_ptr<const Image> motion_template() const;
    /// The baseline that is complete from this frame on, if there is one that suits the settings.
    const Image* baseline() const;
};

struct Replay {
    std::vector<ReplayStage> stages;  ///< At least one, in order.
    std::vector<bool> skipped;  ///< By frame: the live run did not process it. Later frames are not skipped.
    std::vector<Marker> markers;
    std::vector<std::string> doubts;   ///< What the user should know about this recording's replay.
    std::set<std::string> overridden;  ///< The options that the user has set since, and "rois".

    std::size_t stage_index(std::int64_t frame) const;
    const ReplayStage& stage_at(std::int64_t frame) const { return stages[stage_index(frame)]; }
    bool skips(std::int64_t frame) const;
    /// The frame that lies `count` processed frames after `frame`, or before it. It stops at frame 0.
    std::int64_t stepped(std::int64_t frame, int count) const;
    /// `frame` if it is processed, or else the nearest that is, in the given direction if there is one.
    std::int64_t nearest_processed(std::int64_t frame, bool backwards) const;
    /// Puts its markers before the others, unless they are there.
    void add_markers_to(std::vector<Marker>& others) const;
    /// What any stage names as its dark, flat, template, reference or LUT.
    std::set<std::string> files() const;
    /// The doubts, and those that the overrides add.
    std::vector<std::string> notices() const;
};

/// Whether the stages hold this option.
bool is_replayed(const Option& option);

/// `settings` with the processing, the display and the ROIs that its replay, if any, has at `frame`.
Settings settings_at(Settings settings, std::int64_t frame);

/// `settings` with `chosen` laid over them and over every stage. ROIs stay on the same cells if the crop or
/// the binning changes. Throws UsageError.
Settings with_overrides(const Settings& settings, const SettingsDocument& chosen);

/// `edited`, in whose replay whatever differs from `before` holds at every frame. Throws UsageError.
Settings with_edits(const Settings& before, Settings edited);

/// `settings` with this display at every frame.
Settings with_display(Settings settings, const DisplaySettings& display);

/// Every ROI that has a trace at some frame, in the order of their first appearance.
std::vector<Roi> traced_rois(const Settings& settings);

/// Whether both have no replay, or replays that give the same values at every frame.
bool have_same_course(const Settings& a, const Settings& b);

}  // namespace ringscope
