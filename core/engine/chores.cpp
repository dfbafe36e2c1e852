#include "core/engine/chores.h"

namespace ringscope {

void Chores::add(Chore chore) {
    const std::scoped_lock lock(mutex_);
    queue_.push_back(std::move(chore));
    changed_.notify_all();
}

void Chores::finish() {
    if (!thread_.joinable()) return;
    {
        std::unique_lock lock(mutex_);
        closing_ = true;
        changed_.notify_all();
        changed_.wait_for(lock, std::chrono::seconds(10), [&] { return queue_.empty(); });
    }
    stop_.request_stop();
    thread_.join();
}

void Chores::run() {
    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait(lock, [&] { return closing_ || !queue_.empty(); });
        if (queue_.empty()) return;
        const Chore chore = std::move(queue_.front());
        lock.unlock();
        try {
            board_.tell(Notice::Level::info, chore(stop_.get_token()));
        } catch (const std::exception& error) {
            board_.report_error(error.what());
        }
        lock.lock();
        queue_.pop_front();
        changed_.notify_all();
    }
}

}  // namespace ringscope
