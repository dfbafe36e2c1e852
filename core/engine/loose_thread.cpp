#include "core/engine/loose_thread.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace ringscope {
namespace {

std::atomic<int> loose_threads_running{0};

}  // namespace

struct LooseThread::End {
    std::mutex mutex;
    std::condition_variable changed;
    bool reached = false;
};

LooseThread::LooseThread(std::function<void(const std::stop_token&)> work) : end_(std::make_shared<End>()) {
    ++loose_threads_running;
    std::thread([run = std::move(work), stop = stop_.get_token(), end = end_]() mutable {
        run(stop);
        run = nullptr;
        --loose_threads_running;
        const std::scoped_lock lock(end->mutex);
        end->reached = true;
        end->changed.notify_all();
    }).detach();
}

bool LooseThread::wait_until(Clock::time_point deadline) const {
    std::unique_lock lock(end_->mutex);
    return end_->changed.wait_until(lock, deadline, [&] { return end_->reached; });
}

bool LooseThread::any_running() {
    return loose_threads_running > 0;
}

}  // namespace ringscope
