#include "core/sources/bridge/micro_manager_camera.h"

#include <fmt/format.h>
#include <sys/socket.h>

#include <nlohmann/json.hpp>

#include "core/sources/bridge/driver_process.h"
#include "core/sources/bridge/frame_receiver.h"
#include "core/sources/cameras/live_source.h"
#include "core/sources/cameras/live_wait.h"

namespace ringscope {
namespace {

/// The same as the limit of an attempt to connect.
constexpr std::chrono::seconds driver_answer_limit{30};

struct SocketPair {
    SocketPair() {
        std::array<int, 2> ends{};
        if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
            throw Error("Cannot start Micro-Manager: " + std::generic_category().message(errno) + '.');
        ours = bridge::Descriptor(ends[0]);
        theirs = bridge::Descriptor(ends[1]);
    }

    bridge::Descriptor ours;
    bridge::Descriptor theirs;
};

/// One run of the driver. Requests and their answers use one socket, on the camera's thread, and frames use
/// another. python/ringscope/_micro_manager.py is the other side.
class MicroManagerConnection final : public Connection {
public:
    MicroManagerConnection(const CameraRequest& request, SocketPair requests, SocketPair frames)
        : size_(request.size),
          process_(requests.theirs, frames.theirs),
          requests_(std::move(requests.ours)),
          frames_(bridge::Channel(std::move(frames.ours))) {}

    void load(const std::filesystem::path& configuration, const CameraRequest& request) {
        nlohmann::json message{{"type", "open"}, {"configuration", configuration.string()}};
        // A camera that comes back gets its format from its properties.
        if (request.format && request.camera_format.empty()) message["format"] = name_of(*request.format);
        describe(ask(message));
    }

    const SourceInfo& info() const override { return info_; }

    ReadResult read(SlotSupply& slots, const std::stop_token& /*stop*/) override try {
        // What the camera took while the pipeline was being prepared is neither wanted nor a loss.
        if (!std::exchange(is_reading_, true)) frames_.channel().say("go");
        const bridge::SentFrame* sent = frames_.wait_for_frame(read_patience);
        if (sent == nullptr) return NoFrame{};
        if (sent->format == info_.format) return frames_.take_frame(slots);
        info_.format = sent->format;
        return FormatChanged{};
    } catch (const bridge::PeerGone&) {
        return lost_because(process_.how_it_ended());
    } catch (const Error& error) {
        return lost_because(error.what());
    }

    void release_slots() override {
        requests_.shut_down();
        frames_.channel().shut_down();
    }

    std::optional<CameraState> query() override { return ask({{"type", "state"}}).camera; }

    double stated_rate(const CameraState& state) const override {
        const double fps = state.number(camera_property::resulting_frame_rate);
        return fps > 0 ? fps : first_fps_;  // The state is from before the camera started.
    }

    // The properties have been set by now, so this is when the camera starts.
    std::optional<double> measure_rate(const CameraState& /*state*/) override {
        nlohmann::json message{{"type", "start"}};
        if (size_) message["size"] = {size_->width, size_->height};
        const bridge::DriverState state = ask(message);
        describe(state);
        first_fps_ = stated_rate(state.camera);
        return first_fps_ > 0 ? std::optional(first_fps_) : std::nullopt;
    }

    bool restarts_when_silent() const override { return false; }

    void set(std::string_view name, const PropertyValue& value) override {
        ask({{"type", "set"}, {"name", name}, {"value", bridge::json_of(value)}});
    }

private:
    bridge::DriverState ask(const nlohmann::json& message) try {
        requests_.send(message);
        for (const auto deadline = Clock::now() + driver_answer_limit; Clock::now() < deadline;) {
            auto answer = requests_.wait_for_message(read_patience);
            if (!answer) continue;
            if (auto* state = std::get_if<bridge::DriverState>(&answer->message)) return std::move(*state);
            const auto* failure = std::get_if<bridge::DriverFailure>(&answer->message);
            throw failure != nullptr ? Error(failure->text) : bridge::unexpected_message();
        }
        requests_.shut_down();  // A late answer would be taken for that of the next request.
        throw Error("Micro-Manager does not answer.");
    } catch (const bridge::PeerGone&) {
        throw Error(process_.how_it_ended());
    }

    void describe(const bridge::DriverState& state) {
        info_.name = state.name;
        info_.format = state.camera.mode.format;
        info_.pixel_size_um = state.pixel_size_um;
        info_.live = true;
    }

    NoFrame lost_because(const std::string& cause) {
        add_notice(cause + " Ringscope starts it again.");
        return {NoFrame::Reason::unplugged};
    }

    const std::optional<Size> size_;
    DriverProcess process_;  ///< Before the sockets, so that they close before it is waited for.
    bridge::Channel requests_;
    FrameReceiver frames_;
    SourceInfo info_;
    double first_fps_ = 0;
    bool is_reading_ = false;
};

}  // namespace

std::unique_ptr<Source> open_micro_manager_camera(const SourceSettings& settings,
                                                  const std::stop_token& stop) {
    const std::filesystem::path named = settings.location.substr(micro_manager_prefix.size());
    if (named.empty()) throw UsageError("mm: needs a configuration file, as in mm:MMConfig.cfg.");
    std::error_code failure;
    if (!is_regular_file(named, failure)) {
        throw Error(fmt::format("Cannot read the Micro-Manager configuration {}: {}.", named.string(),
                                failure ? failure.message() : "it is not an ordinary file"));
    }
    resize_file(DriverProcess::log_path(), 0, failure);
    const auto connect = [configuration = absolute(named)](const CameraRequest& request) {
        auto connection = std::make_unique<MicroManagerConnection>(request, SocketPair(), SocketPair());
        connection->load(configuration, request);
        return connection;
    };
    return open_live_source(connect, CameraRequest::from_settings(settings), stop);
}

}  // namespace ringscope
