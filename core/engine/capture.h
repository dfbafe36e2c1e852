#pragma once

#include <memory>
#include <optional>

#include "core/engine/feed.h"
#include "core/engine/loose_thread.h"
#include "core/engine/status_board.h"
#include "core/recording/recorder.h"

namespace ringscope {

/// The capture thread of one source: it reads into the recorder's memory, a ring slot or scratch memory,
/// passes each frame by the recorder, and queues it in the feed. It never calls the pipeline.
class Capture {
public:
    /// `settings` are those that opened the source. It tells the recorder of both.
    Capture(std::unique_ptr<Source> source, const Settings& settings, std::shared_ptr<Feed> feed,
            Recorder& recorder, StatusBoard& board);
    /// Closes the source. One that hangs is left behind after a second, cut off from the engine.
    ~Capture();
    Capture(const Capture&) = delete;
    Capture& operator=(const Capture&) = delete;

    /// Replaces the source's own.
    void set_pixel_size(double micrometres);

private:
    struct Link;
    class Loop;

    std::shared_ptr<Feed> feed_;
    std::shared_ptr<Link> link_;
    LooseThread thread_;
};

}  // namespace ringscope
