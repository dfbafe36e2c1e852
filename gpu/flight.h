#pragma once

#include "core/pipeline/pipeline.h"
#include "gpu/device/host_buffer.h"
#include "gpu/present/contrast_state.h"
#include "gpu/transfer/upload.h"

namespace ringscope::gpu {

/// A frame's commands, by stage.
struct StageLogs {
    EventLog upload;
    EventLog operate;  ///< With fusion on, every kernel.
    EventLog lut;
    EventLog histogram;
    EventLog summary;
    EventLog reads;  ///< Of what else was asked for: ROI sums, probes, values.
    EventLog output;

    /// The last kernel that writes the picture; the counts are complete by then too.
    const cl::Event& rendered() const { return (lut.empty() ? operate : lut).last(); }
    // Once a Presenter has rendered: where further kernels go that write the picture, or that measure.
    EventLog& paints() { return lut.empty() ? operate : lut; }
    EventLog& measures() { return histogram.empty() ? operate : histogram; }
};

/// One frame between submit and its result. The pipeline has a fixed number, and reuses their memory.
struct Flight {  // NOLINT(bugprone-exception-escape): as for Uploaded
    FrameResult result;
    Limits limits;
    StageLogs logs;
    Uploaded uploaded;
    DeviceFrame retired;  ///< Left the history at this frame; the frames before may still be reading it.
    bool wants_values = false;
    bool wants_rendered = false;

    Readback summary;
    Readback roi_sums;
    Readback probes;
    Readback values;
    Readback rendered;
    Readback shift;

    std::vector<Flight> channels;  ///< With several, what is read back for each.
    std::vector<std::byte> merged_values;
};

}  // namespace ringscope::gpu
