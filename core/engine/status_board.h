#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "core/engine/engine.h"
#include "core/engine/feed.h"
#include "core/timing/timing_window.h"

namespace ringscope {

/// What the engine's threads tell the outside: the status and the notices. Any thread.
class StatusBoard {
public:
    struct Facts {
        EngineStatus status;  ///< Without what follows from the rest: state, source, camera and timing.
        std::shared_ptr<Feed> feed;         ///< The one being processed.
        std::shared_ptr<Feed> newest_feed;  ///< The one being filled.
        bool opening = false;
        bool preparing = false;
        bool playing = true;
        bool ended = false;
    };

    StatusBoard(Engine::Mode mode, Engine::Callbacks callbacks)
        : batch_(mode == Engine::Mode::batch), callbacks_(std::move(callbacks)) {}

    bool is_batch() const { return batch_; }
    const Engine::Callbacks& callbacks() const { return callbacks_; }

    /// Calls `use` with the facts, under the lock.
    template <typename Use>
    auto with(Use&& use) {
        const std::scoped_lock lock(mutex_);
        changed_.notify_all();
        return use(facts_);
    }

    void tell(Notice::Level level, const std::string& text) const;
    /// Something did not work. That ends a batch run, and an interactive one goes on.
    void report_error(const std::string& text);
    /// Nothing runs until there are new settings.
    void fail(const std::string& text);
    void clear_failure();
    /// A batch run has had its error.
    bool is_aborted() const;

    void count_frame(bool repeated);
    void add_timing(std::span<const TimingRow> rows);
    /// Starts the counts and the timing afresh, for a new source.
    void begin(std::shared_ptr<Feed> feed);

    EngineStatus status(std::int64_t lost_by_recorder) const;
    bool wait_until_over(Clock::duration limit) const;

private:
    TimingSummary timing(const Drops& totals) const;

    const bool batch_;
    const Engine::Callbacks callbacks_;

    mutable std::mutex mutex_;
    mutable std::condition_variable changed_;
    Facts facts_;
    TimingWindow window_;
    std::int64_t display_drops_ = 0;
    mutable TimingSummary summary_;
    mutable Clock::time_point summary_expires_;
};

}  // namespace ringscope
