#pragma once

#include "core/experiment/shared_state.h"

namespace ringscope {

/// The thread that opens, reads and closes one source. It gives each frame to the recorder and then to the
/// frame queue. It never calls the pipeline, and for a live source it never waits for a slot.
class Capture {
public:
    using Opener = std::function<std::unique_ptr<Source>(const std::stop_token&)>;
    using Task = std::function<void(Source&)>;

    Capture(std::shared_ptr<SharedState> shared, Worker::Job wake_processing);

    // The owner calls these, in this order.
    std::future<void> open(Opener opener);
    /// `settings` are those that opened the source. The recorder is told of both.
    void start(const Settings& settings);
    /// A source that hangs is left behind after a second, and delivers nothing more.
    void close();

    // Any thread.
    const std::shared_ptr<FrameQueue>& frames() const { return frames_; }
    /// While it is held, no frame is read.
    void hold(bool held);
    /// Runs `task` between two reads. What it throws becomes a notice.
    void post(Task task);
    /// Drops the frames read so far, and goes on from wherever `task` puts the source, even after its end.
    void reposition(Task task);
    void set_pixel_size(double micrometres);

private:
    class Reader;

    Worker worker_{"capture"};
    const std::shared_ptr<FrameQueue> frames_;
    const std::shared_ptr<Reader> reader_;
};

}  // namespace ringscope
