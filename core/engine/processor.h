#pragma once

#include <functional>
#include <memory>
#include <thread>

#include "core/engine/processing.h"
#include "core/engine/request_queue.h"

namespace ringscope {

/// The processing thread, the only one that uses the pipeline. It serves requests between frames, and sleeps
/// when there is neither. Any thread.
class Processor {
public:
    using Kind = RequestQueue::Kind;

    explicit Processor(const EngineParts& parts);
    ~Processor() { finish(); }
    Processor(const Processor&) = delete;
    Processor& operator=(const Processor&) = delete;

    void post(std::function<void(Processing&)> request, Kind kind = Kind::other);
    /// For a feed to ring.
    const std::shared_ptr<Doorbell>& doorbell() const { return doorbell_; }
    /// Serves what was posted, finishes the exports and destroys the pipeline.
    void finish();

private:
    void run(const EngineParts& parts, const std::stop_token& stop);

    const std::shared_ptr<Doorbell> doorbell_ = std::make_shared<Doorbell>();
    RequestQueue requests_;
    std::jthread thread_;
};

}  // namespace ringscope
