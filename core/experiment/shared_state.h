#pragma once

#include <condition_variable>

#include "core/base/notice.h"
#include "core/experiment/frame_queue.h"
#include "core/pipeline/job_builder.h"
#include "core/pipeline/pipeline.h"
#include "core/recording/recorder.h"

namespace ringscope {

/// What a stream takes from its surroundings.
struct StreamSetup {
    PipelineFactory make_pipeline;
    SourceOpener open;            ///< Empty: open_source.
    std::string inhibit_program;  ///< As in RecorderSetup.
    std::optional<std::size_t> recorder_memory_bytes;
    /// Tells the window, from any thread, that the view has a new frame. Without it the stream is a batch
    /// run: files go at full speed, and settings that do not work are a failure.
    std::function<void()> frame_ready;
};

/// What the threads of one stream share. A capture thread that hangs keeps it alive. Any thread.
class SharedState {
public:
    struct Facts {
        StreamStatus status;  ///< Without what Stream::status works out from the rest.
        Settings wanted;
        // Each call of Stream::apply has a number, from 1.
        std::uint64_t last_apply = 0;
        std::uint64_t last_opening_apply = 0;  ///< The last that needs a source opened.
        std::uint64_t last_settled_apply = 0;  ///< The last that has reached processing, or failed before.
        std::shared_ptr<FrameQueue> frames;    ///< Of the source being processed.
        bool preparing = false;
        bool playing = true;
        bool ended = false;
        bool recording_goes_on = false;  ///< Processing has failed, and the run is not over.
    };

    explicit SharedState(StreamSetup stream_setup)
        : setup(std::move(stream_setup)),
          recorder({.memory_bytes = setup.recorder_memory_bytes,
                    .inhibit_program = setup.inhibit_program,
                    .report = [this](bool failed, const std::string& text) {
                        failed ? notices.add_lost_output(text) : notices.add(Notice::Level::info, text);
                    }}) {}

    bool is_batch() const { return !setup.frame_ready; }

    /// Calls `use` with the facts, under the lock.
    template <typename Use>
    auto with(const Use& use) {
        const std::scoped_lock lock(mutex_);
        return use(facts_);
    }

    /// The same for a change that may end the run.
    template <typename Use>
    void announce(const Use& use) {
        with(use);
        announced_.notify_all();
    }

    /// Nothing runs until there are new settings. Whoever sees the state can also collect the notice.
    void fail(const std::string& cause) {
        notices.add(Notice::Level::error, cause);
        announce([&](Facts& facts) { facts.status.failure = cause; });
    }

    /// Says why `refused` cannot be applied, and goes back to `in_force` unless newer settings are waiting.
    void refuse(const Settings& refused, const Settings& in_force, const std::string& cause) {
        notices.add(Notice::Level::error, cause);
        with([&](Facts& facts) {
            if (facts.wanted != refused) return;
            facts.wanted = in_force;
            ++facts.status.refusals;
            facts.status.last_refusal = cause;
        });
    }

    bool wait_until_over(Clock::duration limit) {
        std::unique_lock lock(mutex_);
        return announced_.wait_for(lock, limit, [this] {
            const bool failed = !facts_.status.failure.empty() && !facts_.recording_goes_on;
            return facts_.last_settled_apply >= facts_.last_opening_apply && (facts_.ended || failed);
        });
    }

    const StreamSetup setup;
    NoticeQueue notices;
    Recorder recorder;

private:
    std::mutex mutex_;
    std::condition_variable announced_;
    Facts facts_;
};

}  // namespace ringscope
