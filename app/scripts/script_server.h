#pragma once

#include <list>
#include <memory>
#include <string>

#include "app/scripts/frame_feed.h"
#include "app/scripts/script_commands.h"
#include "core/bridge/listener.h"

namespace ringscope {

/// What `--listen NAME` starts: it serves the scripts that call `ringscope.connect`, each connection on a
/// thread of its own. Make it before the stream's first settings, and destroy it before the experiment.
class ScriptServer {
public:
    /// Throws Error if it cannot listen.
    ScriptServer(const std::string& name, Experiment& experiment, SettingsKeeper keeper = {});
    /// Readers get a second to collect the frames that wait for them.
    ~ScriptServer();

private:
    Clock::duration admit_script();
    void serve(bridge::Channel& channel);
    void serve_commands(bridge::Channel& channel);
    void serve_reader(bridge::Channel& channel, ReaderQueue& queue) const;
    /// Nothing if no more will come.
    std::optional<ReaderQueue::Delivery> wait_for_frame(const bridge::Channel& channel,
                                                        ReaderQueue& queue) const;

    Stream& stream_;
    std::stop_source stop_;
    bridge::Listener listener_;
    ScriptCommands commands_;
    const std::shared_ptr<FrameFeed> feed_ = std::make_shared<FrameFeed>();
    std::list<Worker> connections_;  ///< Only `admitter_` touches the list while that runs.
    Worker admitter_{"scripts"};
};

}  // namespace ringscope
