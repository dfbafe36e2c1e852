#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <utility>

namespace ringscope {

class Processing;

/// Work for the processing thread, in the order of the calls. Any thread.
class RequestQueue {
public:
    using Work = std::function<void(Processing&)>;
    /// Of several requests of one kind in a row only the last is kept, unless the kind is `other`.
    enum class Kind : std::uint8_t { other, settings, seek, probes };

    void push(Kind kind, Work work) {
        const std::scoped_lock lock(mutex_);
        // Probes follow the mouse, so they come between the settings of a drag, and their order is of no
        // account.
        auto last = queue_.end();
        while (last != queue_.begin() && kind != Kind::probes && std::prev(last)->kind == Kind::probes)
            --last;
        if (kind != Kind::other && last != queue_.begin() && std::prev(last)->kind == kind) {
            std::prev(last)->work = std::move(work);
        } else {
            queue_.push_back({kind, std::move(work)});
        }
    }

    /// The oldest request, or none. With `hold_seek`, a seek that nothing follows stays to be replaced.
    Work pop(bool hold_seek) {
        const std::scoped_lock lock(mutex_);
        if (queue_.empty() || (hold_seek && queue_.size() == 1 && queue_.front().kind == Kind::seek))
            return {};
        Work work = std::move(queue_.front().work);
        queue_.pop_front();
        return work;
    }

private:
    struct Request {
        Kind kind;
        Work work;
    };

    std::mutex mutex_;
    std::deque<Request> queue_;
};

}  // namespace ringscope
