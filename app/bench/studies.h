#pragma once

#include <array>
#include <string_view>

#include "app/bench/bench.h"

namespace ringscope::bench {

using RunStudy = Table(const Rig& rig);

RunStudy study_readback, study_crop, study_threshold, study_launch, study_allocation;
RunStudy study_content, study_scaling, study_science, study_windows, study_recorder;
RunStudy study_live, study_file, study_routes, study_channels, study_motion;

struct Study {
    std::string_view name;
    RunStudy* run;
    bool in_full_report;
    std::string_view question;
};

inline constexpr std::array studies{
    Study{"readback", study_readback, true, "Is queued work billed to the copy? Fetching a 1 KiB histogram"},
    Study{"crop", study_crop, true,
          "Rect calls or packed rows? 2048x1536, 4 bytes a pixel, a 16-pixel margin"},
    Study{"threshold", study_threshold, true, "How should min(v, t) be written? 5760x3240 rgb8"},
    Study{"launch", study_launch, true, "What does launching an empty kernel cost?"},
    Study{"allocation", study_allocation, true,
          "A buffer for each frame, or one for all? Multiples of 1080p rgb8"},
    Study{"routes", study_routes, false,
          "What does each strategy give, and what does a switch back to it cost?"},
    Study{"content", study_content, false, "Do constant frames slow the histogram? Kernel time"},
    Study{"scaling", study_scaling, false, "Does the time grow faster than the pixels? rgb8"},
    Study{"science", study_science, false, "How fast are the heavy recipes? mono16"},
    Study{"motion", study_motion, false, "What does motion correction cost? mono16, host to host"},
    Study{"windows", study_windows, false, "Does a longer window cost more? Kernel time, 512x512 mono16"},
    Study{"channels", study_channels, false,
          "What do two channels cost beside the dF/F of one? 2048x2048 mono16 each, with an offset"},
    Study{"recorder", study_recorder, false,
          "Does the recorder keep up with the disk of the current folder?"},
    Study{"live", study_live, false,
          "Is a live run as quick as the benchmark, also while it records to the current folder?"},
    Study{"file", study_file, false,
          "Is a cached stack in the current folder processed as fast as it is read? 2048x2048 mono16"},
};

}  // namespace ringscope::bench
