#pragma once

#include <cstddef>

namespace ringscope {

/// For lag:N, mean:N, first:N, the running average and the temporal speckle window.
constexpr int max_history_frames = 4096;
constexpr int min_temporal_window = 2;
/// The spatial speckle window is odd.
constexpr int min_spatial_window = 3;
constexpr int max_spatial_window = 63;
constexpr int max_bin = 64;
constexpr double min_gamma = 0.01;
constexpr double max_gamma = 100;
constexpr std::size_t max_rois = 4096;
/// For a preset or the remembered settings, with their ROIs.
constexpr std::size_t max_settings_bytes = std::size_t{32} << 20;

}  // namespace ringscope
