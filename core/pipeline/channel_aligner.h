#pragma once

#include <string>
#include <vector>

#include "core/pipeline/job_builder.h"
#include "core/pipeline/pipeline.h"

namespace ringscope {

/// `--align auto`. It measures the shifts on a file's first frames, or on a camera's first frame in which the
/// channels match, and again only if the crop or the corrections change. One thread at a time.
class ChannelAligner {
public:
    /// Puts the shifts into the recipe. Until a camera has given such a frame, they are 0. Throws Error if a
    /// file's channels do not match.
    void align(BuiltJob& built, const Settings& settings, Pipeline& pipeline);
    /// Returns whether it has kept this frame, which the next call of `align` measures.
    bool take_if_wanted(const ImageView& frame);

private:
    /// All that the shifts depend on.
    struct Question {
        Recipe corrections;
        SharedImage set;
        int max_shift_px = 0;
        bool operator==(const Question&) const = default;
    };

    void measure(const Question& question, const Job& job, Pipeline& pipeline);

    SourceSettings source_;
    SharedImage kept_frame_;
    std::optional<int> frames_until_next_try_;  ///< Empty unless a frame is wanted.
    Question measured_;
    std::vector<ChannelShift> shifts_;
    std::string failure_;
};

}  // namespace ringscope
