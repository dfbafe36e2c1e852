#pragma once

#include <string>
#include <vector>

#include "core/settings/settings.h"

namespace ringscope {

/// How many channels the result has side by side: those of a merge, and otherwise one.
inline int merged_channels(const Settings& settings) {
    return settings.process.combination == Combination::merge ? settings.source.channel_count() : 1;
}

/// One ROI for each trace, in the order of Measurements::rois. In a merge, "soma" becomes "soma.0" and
/// "soma.1".
inline std::vector<Roi> roi_for_each_trace(const std::vector<Roi>& rois, int channels) {
    if (channels == 1) return rois;
    std::vector<Roi> traces;
    for (const Roi& roi : rois) {
        for (int channel = 0; channel < channels; ++channel)
            traces.emplace_back(roi).name += '.' + std::to_string(channel);
    }
    return traces;
}

}  // namespace ringscope
