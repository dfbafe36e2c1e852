#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/pipeline/pipeline.h"
#include "gpu/device/device.h"

namespace ringscope::gpu {

/// A way from the kernels' image to the view. Each frame goes through begin, download and finish.
class Output {
public:
    static constexpr std::size_t picture_count = Pipeline::max_in_flight + Pipeline::max_pictures_held;

    virtual ~Output() = default;

    /// Gives `picture` its lease, and returns the buffer that the kernels are to write.
    virtual const cl::Buffer& begin(Picture& picture, EventLog& log) = 0;
    /// Starts the way out, behind the kernels, of which `rendered` is the last. Flushes what it queues.
    virtual void download(Picture& picture, const cl::Event& rendered, EventLog& log) = 0;
    /// Once the kernels and the log's commands are complete: makes the picture readable.
    virtual void finish(Picture& /*picture*/, EventLog& /*log*/) {}

    const std::shared_ptr<SlotPool>& pictures() const { return pictures_; }

protected:
    /// Throws std::bad_optional_access if more pictures are held than Pipeline allows.
    FrameLease take_picture() { return pictures_->wait_for_slot(std::chrono::seconds(5)).value(); }

    std::shared_ptr<SlotPool> pictures_;
};

/// A device buffer for each frame in flight, used in turn.
class DeviceImages {
public:
    DeviceImages(const Device& device, std::size_t bytes) : of_picture_(Output::picture_count) {
        for (int i = 0; i < Pipeline::max_in_flight; ++i) images_.push_back(device.allocate(bytes));
    }

    const cl::Buffer& assign_to(const Picture& picture) {
        next_ = (next_ + 1) % images_.size();
        return images_[of_picture_[picture.lease.index()] = next_];
    }
    const cl::Buffer& of(const Picture& picture) const { return images_[of_picture_[picture.lease.index()]]; }

private:
    std::vector<cl::Buffer> images_;
    std::vector<std::size_t> of_picture_;
    std::size_t next_ = 0;
};

}  // namespace ringscope::gpu
