#pragma once

#include "core/rois/roi_geometry.h"
#include "core/rois/roi_matching.h"
#include "core/settings/settings.h"
#include "core/traces/trace_rois.h"

namespace ringscope {

/// How the result lies on the sensor under these settings.
inline PixelGrid grid_of(const ProcessSettings& process) {
    const Rect crop = process.crop.value_or(Rect{});
    return {{crop.x, crop.y}, process.bin};
}

inline std::vector<Roi> regridded_rois(std::vector<Roi> rois, const PixelGrid& from, const PixelGrid& to) {
    if (from == to) return rois;
    for (Roi& roi : rois) roi = regridded(roi, from, to);
    return rois;
}

/// What the background ROI of `process` is called once `before` has become `after`; empty if it is deleted.
inline std::string background_among(const ProcessSettings& process, const std::vector<Roi>& before,
                                    const std::vector<Roi>& after) {
    const auto index = background_index(process, before);
    if (!index) return process.background;
    const auto now = match_rois(after, before)[*index];
    return now ? after[*now].name : std::string();
}

/// `changed`, with its ROIs moved so that they stay on the same cells after a change of crop or binning.
/// ROIs that were themselves changed are left as they are, and the background follows its ROI.
inline Settings with_rois_following(const Settings& before, Settings changed) {
    if (changed.rois != before.rois && changed.process.background == before.process.background)
        changed.process.background = background_among(before.process, before.rois, changed.rois);
    if (changed.rois == before.rois)
        changed.rois =
            regridded_rois(std::move(changed.rois), grid_of(before.process), grid_of(changed.process));
    return changed;
}

}  // namespace ringscope
