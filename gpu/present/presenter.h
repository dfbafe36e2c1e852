#pragma once

#include <optional>

#include "gpu/flight.h"
#include "gpu/present/device_projection.h"
#include "gpu/present/follower.h"
#include "gpu/present/frame_kernel.h"
#include "gpu/present/probes.h"
#include "gpu/present/roi_sums.h"
#include "gpu/steps/planes.h"

namespace ringscope::gpu {

/// Where the planes of a job's pictures lie.
struct PictureLayout {
    Picture::Plane result;
    std::optional<Picture::Plane> raw;
    std::size_t bytes = 0;

    explicit PictureLayout(const Job& job);
};

/// The part of a frame's way that has no memory of earlier frames: the operation's last step, the LUT, the
/// histogram, the statistics and the ROI means. For a ratio or a regression, its raw frames hold both
/// channels, as ChannelFrames lays them out.
class Presenter {
public:
    Presenter(Device& device, const Recipe& recipe);

    /// Takes up the job's display, masks and kernel form. After an Error the last job's still hold.
    void configure(const Job& job, const Route& route);
    /// For the raw frame beside the result, which is otherwise grey.
    void set_raw_colours(const ColourMap& colours) { raw_palette_.set_colours(colours, 1); }
    void retake_contrast();
    /// Whether the first kernel to read the next raw frame is one that can fetch it from an Uploaded's slot.
    bool can_fetch() const;

    /// Queues the kernels that write `image`, and the read of the histogram. It waits only if limits must
    /// first be taken from the result.
    void render(const RawHistory& raw, const Planes& planes, const cl::Buffer& image, const Extras& extras,
                Flight& flight);
    /// Queues what else is measured, and its reads. The picture need not wait for these.
    void measure(const Planes& planes, const Extras& extras, Flight& flight);
    /// Once those reads are complete.
    void decode(Flight& flight);

private:
    struct Kernels {
        FrameKernel first;  ///< The fused kernel, or with fusion off the operation alone.
        std::optional<FrameKernel> colour;
        std::optional<FrameKernel> measure;
        std::optional<FrameKernel> inspect_raw;  ///< If `first` does not see the raw frame.
        std::optional<FrameKernel> colour_raw;
        Kernel* mark_saturated = nullptr;
        bool fetches = false;
        bool sends = false;
    };

    Kernels compile(const Job& job, const Route& route);

    Plane values_of(const Planes& planes) const;
    void clear(const cl::Buffer& counts) const;
    void find_limits(const RawHistory& raw, const Planes& planes, Flight& flight);
    void launch_first(const RawHistory& raw, const Planes& planes, const cl::Buffer& slot,
                      const cl::Buffer& image, const Limits& limits, bool store_values, EventLog& log);
    void take_limits(ContrastState& state, const cl::Buffer& from, const FrameFormat& format,
                     StageLogs& logs);
    void render_raw(const cl::Buffer& raw, const cl::Buffer& image, const Picture::Plane& plane,
                    EventLog& log);
    void mark_saturated(const cl::Buffer& raw, const cl::Buffer& image, const Picture::Plane& plane, int bin,
                        int channels, EventLog& log);

    Device& device_;
    Recipe recipe_;
    FrameFormat raw_format_;
    FrameFormat format_;
    ContrastState contrast_;
    ContrastState raw_contrast_;
    DevicePalette palette_;
    DevicePalette raw_palette_;
    Probes probes_;
    DeviceProjections projections_{device_, format_.size};
    cl::Buffer values_;
    /// The newest frame's, the next frame's, which is cleared ahead of time, and those still being read.
    std::array<cl::Buffer, Pipeline::max_in_flight + 1> counts_;
    std::size_t counts_bytes_ = 0;
    Readback scratch_;
    int saturation_level_ = 0;  ///< Unused for floats.
    std::optional<Follower> follower_;
    std::optional<Kernels> kernels_;
    std::vector<RoiMask> masks_;
    std::unique_ptr<RoiSums> rois_;
};

}  // namespace ringscope::gpu
