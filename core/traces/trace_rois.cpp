#include "core/traces/trace_rois.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/replay/replay.h"
#include "core/rois/roi_limits.h"
#include "core/settings/merged_channels.h"

namespace ringscope {
namespace {

const Roi& whole_frame_roi() {
    static const Roi whole{
        "whole", RoiShape::rectangle, {{{0, 0}, {max_roi_coordinate, max_roi_coordinate}}}};
    return whole;
}

}  // namespace

std::vector<Roi> trace_rois(const Settings& settings) {
    if (settings.rois.empty() && traced_rois(settings).empty())
        return roi_for_each_trace({whole_frame_roi()}, merged_channels(settings));
    return roi_for_each_trace(settings.rois, merged_channels(settings));
}

std::vector<Roi> all_trace_rois(const Settings& settings) {
    std::vector<Roi> rois = traced_rois(settings);
    if (rois.empty()) rois.push_back(whole_frame_roi());
    return roi_for_each_trace(rois, merged_channels(settings));
}

bool is_whole_frame(const Roi& roi) {
    return roi.shape == whole_frame_roi().shape && roi.outlines == whole_frame_roi().outlines;
}

std::optional<std::size_t> background_index(const ProcessSettings& process, const std::vector<Roi>& rois) {
    if (process.background.empty()) return std::nullopt;
    const auto found = std::ranges::find(rois, process.background, &Roi::name);
    return found == rois.end() ? std::nullopt : std::optional<std::size_t>(found - rois.begin());
}

void check_background(const Settings& settings) {
    const std::string& name = settings.process.background;
    if (name.empty() || background_index(settings.process, settings.rois)) return;
    if (settings.rois.empty())
        throw UsageError(
            fmt::format("The background \"{}\" must be an ROI, and there are none. Give --rois.", name));
    throw UsageError(fmt::format("--background {}: expected the name of an ROI, such as \"{}\".", name,
                                 settings.rois.front().name));
}

bool have_same_background(const Settings& a, const Settings& b) {
    const auto in_a = background_index(a.process, a.rois);
    const auto in_b = background_index(b.process, b.rois);
    if (!in_a || !in_b) return in_a == in_b;
    return a.rois[*in_a].shape == b.rois[*in_b].shape && a.rois[*in_a].outlines == b.rois[*in_b].outlines;
}

}  // namespace ringscope
