#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "core/engine/capture.h"
#include "core/engine/processor.h"

namespace ringscope {

/// Opens and closes sources on a thread of its own, and passes settings on to processing together with the
/// feed that they belong to. The old source runs until the new one has opened. Any thread.
class SourceSwitch {
public:
    SourceSwitch(SourceOpener open, Processor& processor, Recorder& recorder, StatusBoard& board);
    ~SourceSwitch() { close(); }
    SourceSwitch(const SourceSwitch&) = delete;
    SourceSwitch& operator=(const SourceSwitch&) = delete;

    void apply(const Settings& settings);
    /// Calls `action`, which must be quick, once the settings applied so far have been passed on.
    void then(std::function<void()> action);
    /// Closes the source, and waits about a second at most for whatever hangs.
    void close();

private:
    void run(const std::stop_token& stop);
    bool needs_opening(const SourceSettings& wanted) const;
    void switch_to(const Settings& settings, const std::stop_token& stop);
    /// Null if it was overtaken by other source settings, or by `stop`. Throws Error.
    std::unique_ptr<Source> wait_for_source(const SourceSettings& settings, const std::stop_token& stop);
    void start(std::unique_ptr<Source> source, const Settings& settings);
    void pass_on(const Settings& settings);
    void assign(const Settings& settings);
    void wait_for_openers();

    const SourceOpener open_;
    Processor& processor_;
    Recorder& recorder_;
    StatusBoard& board_;
    const std::shared_ptr<Doorbell> doorbell_ = std::make_shared<Doorbell>();

    std::mutex mutex_;
    std::optional<Settings> wanted_;
    bool busy_ = false;
    std::vector<std::function<void()>> held_;

    // The switch's thread while it is busy; otherwise under the lock.
    std::unique_ptr<Capture> capture_;
    std::shared_ptr<Feed> feed_;
    Settings running_;
    std::list<LooseThread> openers_;

    std::jthread thread_;
};

}  // namespace ringscope
