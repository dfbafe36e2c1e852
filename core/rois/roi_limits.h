#pragma once

#include <cstddef>
#include <span>

#include "core/rois/roi.h"
#include "core/settings/limits.h"

namespace ringscope {

// Beside max_rois:
constexpr std::size_t max_roi_name_bytes = 1024;
constexpr double max_roi_coordinate = 1'000'000;

// Of a whole set.
constexpr std::size_t max_roi_file_bytes = std::size_t{64} << 20;  ///< Packed or unpacked.
constexpr std::size_t max_roi_vertices = 2'000'000;
constexpr double max_roi_outline_length = 20'000'000;  ///< In pixels. It bounds the work of making masks.

// Each throws an Error whose message is the cause alone.
void check_roi_count(std::size_t rois);
void check_roi_point(const Vertex& point);
void check_roi_point_count(std::size_t points);

/// Adds up a set of ROIs as it is read.
class RoiBudget {
public:
    /// Throws an Error, whose message is the cause alone, if `roi` is malformed or the set passes a limit.
    void add(const Roi& roi);

private:
    std::size_t rois_ = 0;
    std::size_t vertices_ = 0;
    double length_ = 0;
};

/// Throws Error if an ROI is malformed or the set passes a limit.
void check_rois(std::span<const Roi> rois);

}  // namespace ringscope
