#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace ringscope {

/// A reason to distrust a result. Unlike a notice, it holds until its cause is gone.
enum class Caution : std::uint8_t {
    dim_flat,
    baseline_near_zero,
    smoothed_speckle,
    no_dark,
    motion_unmatched,
    motion_at_limit,
    roi_moved_out
};

/// Those that hold, each with its words.
using CautionTexts = std::map<Caution, std::string>;

}  // namespace ringscope
