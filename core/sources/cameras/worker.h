#pragma once

#include <functional>
#include <future>
#include <memory>
#include <thread>
#include <utility>

#include "core/base/clock.h"

namespace ringscope {

/// A thread for calls that can hang, which is left behind if one does. So a job owns all that it touches.
/// Jobs run in order, and what a job captured is destroyed on the worker.
class BlockingWorker {
public:
    BlockingWorker();
    /// Waits for the jobs, unless abandoned.
    ~BlockingWorker();
    BlockingWorker(const BlockingWorker&) = delete;
    BlockingWorker& operator=(const BlockingWorker&) = delete;

    template <typename Job>
    auto run(Job job) {
        // A task's future keeps the task's function alive, so the job is moved out of it.
        auto task = std::make_shared<std::packaged_task<decltype(job())()>>(
            [kept = std::move(job)]() mutable { return Job(std::move(kept))(); });
        auto result = task->get_future();
        post([last = std::move(task)] { (*last)(); });
        return result;
    }

    /// Waits this long for the jobs, and then lets them finish by themselves. It takes no more of them.
    void abandon(Clock::duration patience);

private:
    struct Queue;
    void post(std::function<void()> job);

    std::shared_ptr<Queue> queue_;
    std::thread thread_;
};

template <typename Result>
bool is_ready(const std::future<Result>& future, Clock::duration patience = {}) {
    return future.wait_for(patience) == std::future_status::ready;
}

}  // namespace ringscope
