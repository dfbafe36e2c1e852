#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

#include "core/frame/frame.h"
#include "core/pipeline/job.h"
#include "gpu/steps/planes.h"

namespace ringscope::gpu {

/// What a step may know about the frame at hand, beside its planes.
struct FrameContext {
    const RawHistory& raw;  ///< Ends with this frame.
    const FrameStamp& stamp;
    EventLog& log;  ///< Takes every command that the step queues, so that it is timed.
};

/// One link of the Chain. It allocates only when it is made.
class Step {
public:
    virtual ~Step() = default;

    /// Queues the step's work without waiting, and points `planes` at its result, which must stay valid until
    /// the next call. It never writes to the buffers that it is given.
    virtual void run(Planes& planes, const FrameContext& frame) = 0;
    /// Forgets earlier frames. A complete baseline or template stays.
    virtual void restart_history() {}
    virtual void restart_baseline() {}
    /// Waits until these floats, of the result's size, are the complete baseline.
    virtual void upload_baseline(const ImageView& /*baseline*/) {}
    // The same for a motion template that is made of frames, whose floats are of the cropped frame's size.
    virtual void restart_template() {}
    virtual void upload_template(const ImageView& /*image*/) {}
    virtual void download_template(Image& /*into*/) {}
};

/// What a step is made from. The step must not keep a reference to it.
struct StepSetup {
    const Recipe& recipe;
    double parameter = 0;
    const cl::Buffer& image_reference;  ///< From read_reference.

    int whole_parameter() const { return static_cast<int>(parameter); }
    Size size() const { return recipe.result_format().size; }
    Size unbinned_size() const { return recipe.cropped_format().size; }
    /// The size of a buffer for one image of the result's size and type.
    std::size_t plane_bytes() const { return buffer_bytes(recipe.result_format()); }
};

/// A tally of device buffers.
struct DeviceMemory {
    std::size_t total_bytes = 0;
    std::size_t largest_buffer_bytes = 0;

    void add(std::size_t buffer_size, std::size_t buffers = 1) {
        total_bytes += whole_pages(buffer_size) * buffers;
        largest_buffer_bytes = std::max(largest_buffer_bytes, whole_pages(buffer_size));
    }
};

/// What a filter makes of the 100 in an image whose every row is ... 10 10 100 40 40 ..., worked out by hand.
struct KnownAnswer {
    double parameter = 0;
    double result = 0;
};

/// What each step's file defines, and step_types.cpp lists.
struct StepType {
    std::unique_ptr<Step> (*make)(Device& device, const StepSetup& setup);
    /// Adds what `make` will allocate, so that a job that cannot fit is refused before anything is freed.
    void (*add_memory)(const StepSetup& setup, DeviceMemory& memory);
    /// For a filter. `devices --check` tries each.
    std::span<const KnownAnswer> known_answers;
};

template <typename SomeStep>
std::unique_ptr<Step> make_step(Device& device, const StepSetup& setup) {
    return std::make_unique<SomeStep>(device, setup);
}

/// The code for a line of core/steps/step_table.h.
const StepType& type_of(const StepInfo& info);

}  // namespace ringscope::gpu
