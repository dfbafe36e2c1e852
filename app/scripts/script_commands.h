#pragma once

#include <functional>
#include <future>
#include <mutex>
#include <stop_token>

#include "core/bridge/messages.h"
#include "core/experiment/experiment.h"

namespace ringscope {

/// Hands settings to whoever keeps them, such as the window, which applies them to the stream and then calls
/// `done`. It is called from any thread.
using SettingsKeeper = std::function<void(const Settings& settings, std::function<void()> done)>;

/// What a script can ask of an experiment. Settings are those of its first stream. Each call waits until it
/// has taken effect, and throws Error if it is refused. Any thread but the GUI's and the stream's own.
class ScriptCommands {
public:
    /// Without a keeper, settings go straight to the stream. `stop` ends all waiting.
    ScriptCommands(Experiment& experiment, SettingsKeeper keeper, std::stop_token stop);

    void set(OptionValues values);
    /// Empty for a source with no controls.
    CameraState camera();
    void set_camera(const std::string& name, const PropertyValue& value);
    void record(const bridge::StartRecording& request);
    RecordingStatus stop_recording();
    /// Returns the marked frame's number.
    std::int64_t mark(const std::string& label);

private:
    void change_settings(const Settings& before, const Settings& wanted);
    void hand_to_keeper(const Settings& settings);
    void use_camera(std::function<void(CameraControls*)> use);
    /// Waits while a source opens. Returns false at once for one that waits for its first sender, since that
    /// may be the script that asks.
    bool wait_for_source() const;
    /// Runs `request` on the processing thread, after all that was asked of the stream before.
    void wait_for_processing(Processor::Request request = {});
    void wait_for(std::future<void> done) const;
    void wait_until(const std::function<bool()>& holds, std::optional<Seconds> patience = {}) const;

    Experiment& experiment_;
    Stream& stream_;
    const SettingsKeeper keeper_;
    const std::stop_token stop_;
    std::mutex settings_mutex_;
    std::mutex recording_mutex_;
    bool records_from_first_frame_ = false;  ///< Asked while a `push:` source still waited for it.
};

}  // namespace ringscope
