#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

#include "core/engine/status_board.h"

namespace ringscope {

/// A thread for saving what takes too long to save between two frames. Any thread.
class Chores {
public:
    /// Returns what to tell the user, or throws Error.
    using Chore = std::function<std::string(const std::stop_token&)>;

    explicit Chores(StatusBoard& board) : board_(board), thread_([this] { run(); }) {}
    ~Chores() { finish(); }
    Chores(const Chores&) = delete;
    Chores& operator=(const Chores&) = delete;

    void add(Chore chore);
    /// Waits for every chore, and asks them to stop once that has taken ten seconds.
    void finish();

private:
    void run();

    StatusBoard& board_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Chore> queue_;  ///< The one that runs is at the front.
    bool closing_ = false;
    std::stop_source stop_;
    std::thread thread_;
};

}  // namespace ringscope
