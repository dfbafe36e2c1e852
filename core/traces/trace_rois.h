#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/settings/settings.h"

namespace ringscope {

/// An ROI for each entry of Measurements::rois, under its trace's name. Where there is no ROI, the whole
/// frame is one, named "whole". That one is measured only while a sink or a trigger wants it.
std::vector<Roi> trace_rois(const Settings& settings);

/// The same for every ROI that has a trace at some frame of a replay.
std::vector<Roi> all_trace_rois(const Settings& settings);

/// Whether it is the ROI that stands for the whole frame, and is larger than any.
bool is_whole_frame(const Roi& roi);

/// The index of the ROI that `--background` names, if there is one of that name.
std::optional<std::size_t> background_index(const ProcessSettings& process, const std::vector<Roi>& rois);

/// Throws UsageError if `--background` names none of the ROIs.
void check_background(const Settings& settings);

/// Whether both subtract the mean of the same region, whatever its name, or neither subtracts one.
bool have_same_background(const Settings& a, const Settings& b);

}  // namespace ringscope
