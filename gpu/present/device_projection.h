#pragma once

#include <memory>
#include <vector>

#include "core/frame/frame.h"
#include "core/pipeline/projector.h"
#include "gpu/steps/planes.h"

namespace ringscope::gpu {

class DeviceProjection;

/// The running sums of one Presenter: a set for each Projector that has asked for its frames.
class DeviceProjections {
public:
    DeviceProjections(Device& device, Size size) : device_(device), size_(size) {}

    /// Queues the kernels that add this frame to the sums of each of `projectors`. Once the last of `reads`
    /// is complete, so are they.
    void add(const std::vector<std::shared_ptr<Projector>>& projectors, const Plane& values,
             const Plane& input, const FrameStamp& stamp, EventLog& launches, EventLog& reads);

private:
    struct Entry {
        std::weak_ptr<Projector> projector;
        std::shared_ptr<DeviceProjection> sums;  ///< Null if there was no room.
    };

    const Entry& entry_for(const std::shared_ptr<Projector>& projector);

    Device& device_;
    Size size_;
    std::vector<Entry> entries_;
};

}  // namespace ringscope::gpu
