#include "core/engine/loose_thread.h"

#include <atomic>
#include <thread>

namespace ringscope {
namespace {

std::atomic<int> loose_threads_running{0};

}  // namespace

LooseThread::LooseThread(std::function<void(const std::stop_token&)> work) {
    std::promise<void> ended;
    ended_ = ended.get_future();
    ++loose_threads_running;
    std::thread([run = std::move(work), stop = stop_.get_token(), done = std::move(ended)]() mutable {
        run(stop);
        run = nullptr;
        --loose_threads_running;
        done.set_value_at_thread_exit();
    }).detach();
}

bool LooseThread::wait_until(Clock::time_point deadline) const {
    return ended_.wait_until(deadline) == std::future_status::ready;
}

bool LooseThread::any_running() {
    return loose_threads_running > 0;
}

}  // namespace ringscope
