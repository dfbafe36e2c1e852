#pragma once

#include <string>
#include <vector>

#include "core/pipeline/job.h"
#include "core/sources/source.h"

namespace ringscope {

/// Gives a job the regions that the trace settings call for. To the device, a neuropil ring or the whole
/// frame is one more mask. TraceMaker takes the rings' means out of the results again.
class TraceMasks {
public:
    /// Whether anything reads traces. Only then is the whole frame measured in place of ROIs.
    bool are_wanted = false;

    /// `job` has a mask on an image of `size` for each ROI. This sets its background, and appends a ring for
    /// each mask or else the whole frame. Throws Error for trace settings that this source rules out.
    void add_to(Job& job, Size size, const Settings& settings, const SourceInfo& source,
                std::vector<std::string>& notices);

private:
    // The last rings, and what they were made for.
    std::vector<RoiMask> rings_;
    std::vector<RoiMask> masks_;
    Size size_;
};

}  // namespace ringscope
