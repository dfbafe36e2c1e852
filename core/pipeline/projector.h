#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/pipeline/projections.h"

namespace ringscope {

/// One channel's running sums on a device. The pipeline owns them, and drops them with its recipe.
class ProjectionSums {
public:
    virtual ~ProjectionSums() = default;

    /// Waits for the frames in flight, and includes them.
    virtual Image download(ProjectionKind kind) = 0;
    virtual void restart() = 0;

    std::int64_t frames = 0;
    std::int64_t first_frame = 0;
    std::int64_t last_frame = 0;
};

/// A sink's projections. They cover the frames whose Extras name this object, since the recipe or the device
/// last changed. The pipeline allocates for it at the first such frame, and frees that memory at the first
/// frame after it is gone. Processing thread only, but for the destructor. Calls may throw DeviceError.
class Projector {
public:
    /// The correlation takes four times the memory of all the other kinds together.
    explicit Projector(bool with_correlation) : with_correlation_(with_correlation) {}

    bool has_correlation() const { return with_correlation_; }
    std::int64_t frames() const;
    /// Waits for the frames in flight. There are no channels if there is no frame.
    Projections download(std::span<const ProjectionKind> kinds) const;
    /// Every kind that it has.
    Projections download() const;
    void restart();
    /// Why it gets no frames, if it does not.
    const std::string& refusal() const { return refusal_; }

    // For the pipeline.
    /// Once for each channel, in their order.
    void attach(const std::shared_ptr<ProjectionSums>& channel);
    void refuse(std::string cause) { refusal_ = std::move(cause); }

private:
    std::vector<std::shared_ptr<ProjectionSums>> channels() const;

    bool with_correlation_;
    std::vector<std::weak_ptr<ProjectionSums>> channels_;
    std::string refusal_;
};

}  // namespace ringscope
