#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/frame/shared_frame.h"
#include "core/pipeline/devices.h"
#include "core/pipeline/job.h"
#include "core/pipeline/result.h"

namespace ringscope {

class Projector;

/// What is fetched for a frame beside its picture and its summary. Each costs a transfer.
struct Extras {
    bool values = false;    ///< The result's true values.
    bool rendered = false;  ///< The picture on the host, whatever the output strategy.
    std::vector<Point> probes;
    std::vector<std::shared_ptr<Projector>> projectors;  ///< The frame is added to their projections.
};

/// Told how many trials are done, of how many; returns false to cancel.
using TrialProgress = std::function<bool(int done, int total)>;

/// A frame's way from its capture slot to a readable result. The window, `process` and `bench` all drive
/// this. One thread makes it, uses it and destroys it; slots and pictures may go to any thread and outlive
/// it. Any call may throw DeviceError.
class Pipeline {
public:
    /// Upload, kernels and output each work on a frame of their own.
    static constexpr int max_in_flight = 3;
    /// Pictures that may be held outside: one on screen, one being drawn and the newest.
    static constexpr int max_pictures_held = 3;

    virtual ~Pipeline() = default;

    // These need in_flight() == 0.

    /// Applies what differs from the last job; a change of display or masks is cheap. Transfer settings keep
    /// the history and change no pixel. A new recipe restarts the history, and `auto` is taken anew.
    /// It may compile kernels, measure strategies and, for a new recipe, read the reference's frames.
    /// After an Error the last job still holds.
    virtual void configure(const Job& job) = 0;
    /// Forgets earlier frames, as after a seek. A complete `first:N` baseline stays.
    virtual void restart_history() = 0;
    virtual void restart_baseline() = 0;
    /// Makes a `first:N` baseline complete, with what download_baseline gave under the same recipe.
    virtual void upload_baseline(const ImageView& baseline) = 0;
    // The same two for a motion template that is made of frames. A complete one outlasts restart_history.
    virtual void restart_template() = 0;
    virtual void upload_template(const ImageView& image) = 0;
    /// Takes the `auto` range and Otsu's threshold anew, from the next result.
    virtual void retake_contrast() = 0;
    /// The last frame again under the current job, for a paused view; nothing if the history is empty.
    virtual std::optional<FrameResult> redraw(const Extras& extras) = 0;
    /// How far each later channel of `set` lies from the first, after the job's crop and corrections. It
    /// needs no job to be in force, and disturbs none.
    virtual std::vector<Shift> match_channels(const Job& job, const Image& set, int max_shift_px) = 0;
    /// Measures the routes of every device at the job's frame size, fastest first. Disturbs no history.
    virtual std::vector<RouteTrial> compare_routes(const TrialProgress& progress) = 0;

    // These need a job.

    /// Where capture gets its slots. configure may replace the pool.
    virtual std::shared_ptr<SlotPool> slots() const = 0;
    virtual const Route& route() const = 0;

    /// Starts a frame; needs in_flight() < max_in_flight. Others may go on reading the slot if slots()
    /// stays_readable(). If it does not and they hold the slot, or if the frame lies in other memory, it goes
    /// up as with `copy`, its Measurements say so, and the pipeline has let go of its slot on return.
    virtual void submit(SharedFrame frame, const Extras& extras) = 0;
    virtual int in_flight() const = 0;
    /// Waits, without spinning for long, for the oldest frame in flight.
    virtual FrameResult wait_for_result() = 0;
    /// A complete `first:N` baseline, in the result's format, or with several channels a few such images one
    /// below the other. It waits for the frames in flight.
    virtual Image download_baseline() = 0;
    /// The same for the template, as floats of the cropped frame's size.
    virtual Image download_template() = 0;

    /// Every device, with the reason why a strategy is unavailable. Throws Error if there is no driver.
    virtual std::vector<DeviceInfo> devices() = 0;
};

/// Called on the thread that will use the pipeline, and again after a DeviceError.
using PipelineFactory = std::function<std::unique_ptr<Pipeline>()>;

}  // namespace ringscope
