#pragma once

#include <algorithm>
#include <vector>

#include "core/pipeline/job.h"
#include "kernels/interface.h"

namespace ringscope::gpu {

/// Appends the mask for kernels/roi_sums.cl: as short runs, padded with empty ones to whole pieces.
inline void append_pieces(const RoiMask& mask, std::vector<PixelRun>& runs) {
    for (const PixelRun& run : mask) {
        for (std::uint32_t done = 0; done < run.count; done += kernels::roi_run_pixels) {
            runs.push_back(
                {run.first + done, std::min<std::uint32_t>(run.count - done, kernels::roi_run_pixels)});
        }
    }
    while (runs.size() % kernels::roi_piece_runs != 0) runs.emplace_back();
}

}  // namespace ringscope::gpu
