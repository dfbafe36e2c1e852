#include "core/sources/cameras/worker.h"

#include <condition_variable>
#include <deque>
#include <mutex>

namespace ringscope {

struct BlockingWorker::Queue {
    std::mutex mutex;
    std::condition_variable posted;
    std::deque<std::function<void()>> jobs;  ///< An empty one ends the thread.

    std::function<void()> wait_for_job() {
        std::unique_lock lock(mutex);
        posted.wait(lock, [&] { return !jobs.empty(); });
        std::function<void()> job = std::move(jobs.front());
        jobs.pop_front();
        return job;
    }
};

BlockingWorker::BlockingWorker()
    : queue_(std::make_shared<Queue>()), thread_([queue = queue_] {
          while (const auto job = queue->wait_for_job()) job();
      }) {}

BlockingWorker::~BlockingWorker() {
    if (!thread_.joinable()) return;
    post({});
    thread_.join();
}

void BlockingWorker::abandon(Clock::duration patience) {
    if (is_ready(run([] {}), patience)) return;
    post({});
    thread_.detach();
}

void BlockingWorker::post(std::function<void()> job) {
    {
        const std::scoped_lock lock(queue_->mutex);
        queue_->jobs.push_back(std::move(job));
    }
    queue_->posted.notify_one();
}

}  // namespace ringscope
