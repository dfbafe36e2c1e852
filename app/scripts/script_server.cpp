#include "app/scripts/script_server.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/bridge/shared_buffer.h"

namespace ringscope {
namespace {

constexpr std::chrono::milliseconds script_patience{50};
constexpr std::size_t most_script_connections = 32;

/// Carries out a command, and adds its results to the answer.
struct CommandVisitor {
    void operator()(const bridge::SetOptions& set) const { commands.set(set.values); }
    void operator()(const bridge::SetCamera& set) const { commands.set_camera(set.name, set.value); }
    void operator()(const bridge::StartRecording& start) const { commands.record(start); }
    void operator()(const bridge::AddMarker& marker) const { answer["frame"] = commands.mark(marker.label); }
    void operator()(const bridge::AskCamera& /*ask*/) const {
        nlohmann::json& properties = answer["properties"] = nlohmann::json::array();
        const CameraState camera = commands.camera();
        for (const CameraProperty& property : camera.properties)
            properties.push_back(nlohmann::json::array({property.name, bridge::json_of(property.value)}));
    }
    void operator()(const bridge::StopRecording& /*stop*/) const {
        const RecordingStatus recording = commands.stop_recording();
        answer["path"] = recording.path.string();
        answer["frames"] = recording.recorded;
        answer["lost_by_source"] = recording.lost_by_source;
        answer["lost_by_recorder"] = recording.lost;
    }
    void operator()(const auto& /*other*/) const { throw bridge::unexpected_message(); }

    ScriptCommands& commands;
    nlohmann::json& answer;
};

std::string traces_for_script(const FedFrame& frame) {
    nlohmann::json pairs = nlohmann::json::array();
    for (std::size_t i = 0; i < std::min(frame.traces.size(), frame.trace_names->size()); ++i) {
        const std::optional<double>& value = frame.traces[i].result;
        pairs.push_back(nlohmann::json::array(
            {frame.trace_names->at(i), value ? nlohmann::json(*value) : nlohmann::json()}));
    }
    return bridge::text_of_json(pairs);
}

/// The script has copied the last frame out of `buffer` by the time that it asks for this one.
bool send_to_reader(bridge::Channel& channel, const ReaderQueue::Delivery& delivery,
                    bridge::SharedBuffer& buffer) {
    const FedFrame& frame = *delivery.frame;
    const std::string traces = traces_for_script(frame);
    const std::size_t pixel_bytes = frame.format.bytes();
    const bool is_new = buffer.bytes().size() < pixel_bytes + traces.size();
    if (is_new) buffer = bridge::SharedBuffer::create(whole_pages(pixel_bytes + 2 * traces.size()));
    std::ranges::copy(frame.pixels.bytes().first(pixel_bytes), buffer.bytes().begin());
    std::ranges::copy(std::as_bytes(std::span(traces)), buffer.bytes().subspan(pixel_bytes).begin());

    const nlohmann::json message{
        {"type", "frame"},
        {"width", frame.format.size.width},
        {"height", frame.format.size.height},
        {"channels", frame.channels},
        {"format", name_of(frame.format.pixel.type)},
        {"number", frame.stamp.number},
        {"time_s", frame.stamp.time ? nlohmann::json(frame.stamp.time->count()) : nlohmann::json()},
        {"skipped", delivery.skipped},
        {"traces_bytes", traces.size()}};
    return is_new ? channel.send(message, buffer.descriptor()) : channel.send(message);
}

}  // namespace

ScriptServer::ScriptServer(const std::string& name, Experiment& experiment, SettingsKeeper keeper)
    : stream_(experiment.stream()),
      listener_(name, bridge::Service::listen, [](const std::string& text) { spdlog::warn("{}", text); }),
      commands_(experiment, std::move(keeper), stop_.get_token()) {
    stream_.request([feed = feed_](Processor& processor) { processor.sinks().add(feed); });
    admitter_.repeat([this] { return admit_script(); });
}

ScriptServer::~ScriptServer() {
    stop_.request_stop();
    admitter_.finish();
    connections_.clear();
}

Clock::duration ScriptServer::admit_script() {
    connections_.remove_if([](const Worker& worker) { return worker.backlog() == 0; });
    std::optional<bridge::Guest> guest = listener_.wait_for_guest(script_patience);
    if (!guest) return {};
    if (connections_.size() == most_script_connections) {
        guest->channel.refuse(fmt::format("Ringscope has {} connections already.", most_script_connections));
        return {};
    }
    connections_.emplace_back("script").post(
        [this, channel = std::make_shared<bridge::Channel>(std::move(guest->channel))] { serve(*channel); });
    return {};
}

void ScriptServer::serve(bridge::Channel& channel) try {
    // A script changes the settings that the run began with, so those must be there first.
    while (stream_.status().state == RunState::idle && !stop_.stop_requested())
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    channel.say("welcome");
    serve_commands(channel);
} catch (const bridge::PeerGone&) {
    // This is how a script leaves.
} catch (const std::exception& error) {
    spdlog::warn("A script was refused. {}", error.what());
    channel.refuse(error.what());
}

void ScriptServer::serve_commands(bridge::Channel& channel) {
    for (bool is_heard = true; is_heard && !stop_.stop_requested();) {
        const auto received = channel.wait_for_message(script_patience);
        if (!received) continue;
        if (const auto* subscription = std::get_if<bridge::Subscribe>(&received->message))
            return serve_reader(channel, *feed_->subscribe(*subscription));
        try {
            nlohmann::json answer{{"type", "done"}};
            std::visit(CommandVisitor{commands_, answer}, received->message);
            is_heard = channel.send(answer);
        } catch (const std::exception& error) {
            is_heard = channel.refuse(error.what());
        }
    }
}

void ScriptServer::serve_reader(bridge::Channel& channel, ReaderQueue& queue) const {
    channel.say("done");
    bridge::SharedBuffer buffer;
    for (auto last_call = Clock::time_point::max(); Clock::now() < last_call;) {
        if (stop_.stop_requested()) last_call = std::min(last_call, Clock::now() + std::chrono::seconds(1));
        const auto received = channel.wait_for_message(script_patience);
        if (!received) continue;
        if (!std::holds_alternative<bridge::NextFrame>(received->message)) throw bridge::unexpected_message();
        const auto delivery = wait_for_frame(channel, queue);
        if (!delivery || !send_to_reader(channel, *delivery, buffer)) break;
    }
    if (stream_.status().state != RunState::ended) return;
    // A reader that is behind gets the last frame, which tells it how many it has missed.
    std::optional<ReaderQueue::Delivery> last;
    while (auto next = queue.wait_for_frame({})) {
        if (last) next->skipped += last->skipped + 1;
        last = std::move(next);
    }
    if (bridge::SharedBuffer unread; last) send_to_reader(channel, *last, unread);
    channel.say("end");
}

std::optional<ReaderQueue::Delivery> ScriptServer::wait_for_frame(const bridge::Channel& channel,
                                                                  ReaderQueue& queue) const {
    // A file that plays in a loop is at its end for a moment, so the end must last to count.
    constexpr int looks_at_end = 4;
    for (int ended = 0;; ended = stream_.status().state == RunState::ended ? ended + 1 : 0) {
        const bool is_last_look = ended == looks_at_end || stop_.stop_requested() || channel.has_hung_up();
        if (auto delivery = queue.wait_for_frame(script_patience); delivery || is_last_look) return delivery;
    }
}

}  // namespace ringscope
