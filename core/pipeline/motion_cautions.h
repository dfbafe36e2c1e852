#pragma once

#include <string>
#include <vector>

#include "core/pipeline/caution.h"
#include "core/pipeline/job.h"
#include "core/pipeline/result.h"
#include "core/sources/source.h"

namespace ringscope {

/// What the user should know before the first frame about motion correction on this source.
std::vector<std::string> motion_notices(const Recipe& recipe, const SourceInfo& source,
                                        const std::string& location);

/// Notices frames that motion correction could not put right: those with no match, those beyond the search
/// limit, and those in which an ROI has lost pixels. One thread at a time.
class MotionCautions {
public:
    /// For the frames that follow. The ROIs are in the order of the job's first masks.
    void configure(const Job& job, const std::vector<Roi>& rois);
    /// Returns whether the cautions have changed.
    bool inspect(const Measurements& frame);
    void add_to(CautionTexts& texts) const;

private:
    /// How far the frame may move each way before the ROI loses a pixel.
    struct Leeway {
        std::string roi;
        int left = 0;
        int right = 0;
        int up = 0;
        int down = 0;
        bool operator==(const Leeway&) const = default;
    };
    struct Held {
        std::string text;
        int frames_left = 0;
    };

    std::string lost_rois(const Shift& shift) const;
    /// A caution keeps its first words, and holds for some frames after its cause was last seen.
    void raise(Caution kind, std::string text);

    std::optional<Recipe> recipe_;
    std::vector<Leeway> leeways_;
    std::map<Caution, Held> held_;
};

}  // namespace ringscope
