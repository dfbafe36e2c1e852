#include "core/sources/cameras/live_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/sources/cameras/frame_ledger.h"
#include "core/sources/cameras/live_wait.h"
#include "core/sources/cameras/rate_check.h"
#include "core/threads/worker.h"

namespace ringscope {
namespace {

constexpr Seconds stall_limit{1.5};
constexpr Seconds stall_restart_delay{4};
constexpr Seconds silent_query_period{0.3};
constexpr Seconds answer_limit{1.2};
constexpr std::chrono::seconds attempt_limit{30};
constexpr int attempts_before_notice = 8;
constexpr std::chrono::milliseconds reconnect_period{400};
constexpr std::chrono::milliseconds closing_patience{400};
constexpr std::chrono::milliseconds setter_patience{1500};

struct Connected {
    std::shared_ptr<Connection> connection;
    std::optional<CameraState> camera;
    std::optional<double> measured_fps;
};

/// Returns the camera's new state. Setting a value by hand turns its automatic switch off.
CameraState set_while_running(Connection& connection, const CameraState& state, const std::string& name,
                              const PropertyValue& value) {
    const std::string& automatic = state.find(name)->automatic_switch;
    if (state.is_on(automatic)) connection.set(automatic, false);
    connection.set(name, value);
    return connection.query().value();
}

/// Switches and words come before the numbers whose limits they change. The frame rate comes last, because
/// the exposure limits it.
std::vector<RequestedProperty> in_setting_order(std::vector<RequestedProperty> properties) {
    std::ranges::stable_sort(properties, {}, [](const RequestedProperty& property) {
        return std::pair(std::holds_alternative<double>(property.value),
                         property.name == camera_property::frame_rate);
    });
    return properties;
}

Connected connect_and_set_up(const Connector& connect, const CameraRequest& request) {
    Connected link{connect(request)};
    link.camera = link.connection->query();
    if (!link.camera) return link;
    for (const auto& [name, value] : in_setting_order(request.properties)) {
        const CameraProperty* property = link.camera->find(name);
        if (property == nullptr || link.connection->is_fixed_while_running(name)) continue;
        const bool chosen_by_camera = link.camera->is_on(property->automatic_switch);
        // A camera may store a rate and not keep to it. Writing the rate also switches its limit on.
        const bool is_in_force = property->value == value && name != camera_property::frame_rate;
        if (!chosen_by_camera && (is_in_force || !property->writable)) continue;
        // A new rate would switch the trigger off.
        if (name == camera_property::frame_rate && link.camera->is_on(camera_property::external_trigger))
            continue;
        const auto allowed = nearest_allowed(*property, value);
        if (!allowed) continue;
        try {
            link.camera = set_while_running(*link.connection, *link.camera, name, *allowed);
        } catch (const Error&) {
            // The camera opens even if it refuses one value. report_unmet tells the user which.
            link.camera = link.connection->query();
        }
    }
    if (!link.camera->is_on(camera_property::external_trigger))
        link.measured_fps = link.connection->measure_rate(*link.camera);
    return link;
}

/// Cameras round numbers to their own steps, which is not worth a notice below half a percent.
bool is_as_requested(const PropertyValue& accepted, const PropertyValue& requested) {
    const auto* number = std::get_if<double>(&requested);
    if (number == nullptr) return accepted == requested;
    return std::abs(as_number(accepted) - *number) <= 0.005 * std::abs(*number);
}

class LiveSource final : public Source, private CameraControls {
public:
    explicit LiveSource(Connector connect) : connect_(std::move(connect)) {}

    ~LiveSource() override {
        disconnect();
        worker_->finish(closing_patience);
    }

    void open(const CameraRequest& request, const std::stop_token& stop) {
        start_connecting(request);
        while (!is_ready(connecting_, read_patience)) {
            if (stop.stop_requested()) throw Error("Opening was cancelled.");
            if (Clock::now() > attempt_deadline_) {
                throw Error(
                    fmt::format("No frame came from the source within {} seconds. Check that it is sending.",
                                attempt_limit.count()));
            }
        }
        adopt(connecting_.get());
        format_changed_ = false;
    }

    const SourceInfo& info() const override { return info_; }
    CameraControls* controls() override { return camera_ ? this : nullptr; }

    ReadResult read(SlotSupply& slots, const std::stop_token& stop) override {
        if (stop.stop_requested()) return NoFrame{};
        if (!connection_ && !wait_for_connection(stop)) return NoFrame{absence_};
        if (std::exchange(format_changed_, false)) return FormatChanged{};
        const auto started = Clock::now();
        ReadResult result = connection_->read(slots, stop);
        for (std::string& notice : connection_->take_notices()) add_notice(std::move(notice));
        if (auto* frame = std::get_if<Frame>(&result)) {
            account_for(frame->stamp);
        } else if (std::holds_alternative<FormatChanged>(result)) {
            info_.format = connection_->info().format;
        } else if (const auto* none = std::get_if<NoFrame>(&result)) {
            // Cap what one read adds, so that time in which the computer slept does not count as a stall.
            silence_ += std::min<Seconds>(Clock::now() - started, 3 * read_patience);
            return NoFrame{none->reason == NoFrame::Reason::unplugged ? lose_connection()
                                                                      : explain_silence()};
        }
        return result;
    }

private:
    /// Returns the camera's answer to the previous call, because waiting for a new one would lose frames.
    CameraState query_state() override {
        if (connection_ && !poll_camera(Seconds::zero())) lose_connection();
        return *camera_;
    }

    void set(std::string_view name, const PropertyValue& wanted) override {
        require_camera();
        const CameraProperty* property = camera_->find(name);
        if (property == nullptr) throw Error(fmt::format("{} has no {} setting.", info_.name, name));
        const auto value = nearest_allowed(*property, wanted);
        if (!value) {
            throw Error(
                fmt::format("{} does not take {} for its {}.", info_.name, property_text(wanted), name));
        }
        if (connection_->is_fixed_while_running(name)) return restart(request_with(name, *value));
        querying_ = {};
        auto done = worker_->ask([connection = connection_, state = *camera_, key = property->name, value] {
            return set_while_running(*connection, state, key, *value);
        });
        if (!is_ready(done, setter_patience)) throw Error(fmt::format("{} does not answer.", info_.name));
        take_state(done.get());
    }

    void set_mode(const CameraMode& mode) override {
        require_camera();
        CameraRequest request = CameraRequest::to_restore(*camera_);
        request.size = mode.format.size;
        request.format = mode.format.pixel;
        request.camera_format = mode.camera_format;
        restart(request);
        format_changed_ = true;
    }

    void require_camera() const {
        if (!connection_) throw Error(fmt::format("{} cannot be set while it is not connected.", info_.name));
    }

    CameraRequest request_with(std::string_view name, const PropertyValue& value) const {
        CameraRequest request = CameraRequest::to_restore(*camera_);
        if (name == camera_property::binning) {  // Scale the size, to keep the field of view.
            const double scale = camera_->number(name) / as_number(value);
            request.size = {static_cast<int>(request.size->width * scale),
                            static_cast<int>(request.size->height * scale)};
        }
        request.set(name, value);
        return request;
    }

    /// If the camera refuses, `read` goes on to connect with the old settings.
    void restart(const CameraRequest& request) {
        disconnect();
        absence_ = NoFrame::Reason::not_yet;
        start_connecting(request);
        if (is_ready(connecting_, setter_patience)) return adopt(connecting_.get());
        // The camera is slow to come back. FormatChanged will tell the reader to ask for its state again.
        format_changed_ = true;
    }

    void start_connecting(const CameraRequest& request) {
        request_ = request;
        attempt_deadline_ = Clock::now() + attempt_limit;
        connecting_ = worker_->ask([make = connect_, request] { return connect_and_set_up(make, request); });
    }

    bool wait_for_connection(const std::stop_token& stop) {
        if (!connecting_.valid()) {
            if (Clock::now() < next_attempt_) {
                wait_until(Clock::now() + read_patience, stop);
                return false;
            }
            start_connecting(camera_ ? CameraRequest::to_restore(*camera_) : CameraRequest{});
        }
        if (!is_ready(connecting_, read_patience)) {
            if (absence_ == NoFrame::Reason::not_yet) note_outage(NoFrame::Reason::stalled);
            if (Clock::now() > attempt_deadline_) lose_connection();
            return false;
        }
        try {
            adopt(connecting_.get());
        } catch (const Error& error) {
            // A camera that is being plugged in fails for a moment, for example until udev has set its
            // permissions. So the user hears only of a failure that lasts, or of one after a restart.
            ++failed_attempts_;
            const bool was_restarted = absence_ == NoFrame::Reason::not_yet;
            if (failed_attempts_ == attempts_before_notice || was_restarted) add_notice(error.what());
            note_outage(NoFrame::Reason::unplugged);
            next_attempt_ = Clock::now() + reconnect_period;
        }
        return connection_ != nullptr;
    }

    void adopt(Connected link) {
        connection_ = std::move(link.connection);
        const SourceInfo& given = connection_->info();
        format_changed_ |= given.format != info_.format || given.slots_held != info_.slots_held;
        info_ = given;
        ledger_.note_new_connection();
        ledger_.expect_rate(info_.fps);
        ledger_.set_regular(info_.live);
        rate_ = {};
        has_told_of_rate_ = false;
        if (link.camera) take_state(std::move(*link.camera));
        if (link.measured_fps) {
            rate_.take_measured(*link.measured_fps);
            publish_rate();
        }
        failed_attempts_ = 0;
        report_unmet(request_);
        for (std::string& notice : connection_->take_notices()) add_notice(std::move(notice));
    }

    void take_state(CameraState state) {
        const bool triggered = state.is_on(camera_property::external_trigger);
        const double fps = connection_->stated_rate(state);
        rate_.state(fps > 0 && !triggered ? std::optional(fps) : std::nullopt);
        publish_rate();
        ledger_.expect_rate(rate_.stated());
        ledger_.set_regular(!triggered);
        camera_ = std::move(state);
    }

    void publish_rate() {
        info_.fps = rate_.fps();
        const std::optional<double> stated = rate_.stated();
        if (!stated || info_.fps == stated || std::exchange(has_told_of_rate_, true)) return;
        add_notice(fmt::format("{} states {:.4g} frames a second, but its time stamps show {:.4g}.",
                               info_.name, *stated, info_.fps.value_or(0)));
    }

    void report_unmet(const CameraRequest& request) {
        for (const auto& [name, asked] : request.properties) {
            const CameraProperty* property = camera_ ? camera_->find(name) : nullptr;
            if (property == nullptr) {
                add_notice(fmt::format("{} has no {} setting, so it was not set.", info_.name, name));
            } else if (!is_as_requested(property->value, asked)) {
                add_notice(fmt::format("{} set its {} to {}, not {}.", info_.name, name,
                                       property_text(property->value), property_text(asked)));
            } else if (const auto fps = rate_.stated();
                       name == camera_property::frame_rate && fps && !rates_agree(*fps, as_number(asked))) {
                add_notice(
                    fmt::format("{} reaches {:.4g} frames a second, not {}. Shorten the exposure or "
                                "choose a smaller size.",
                                info_.name, *fps, property_text(asked)));
            }
        }
        if (const Size size = info_.format.size; request.size && *request.size != size) {
            add_notice(fmt::format("{} delivers {}x{}, not {}x{}.", info_.name, size.width, size.height,
                                   request.size->width, request.size->height));
        }
    }

    /// Hands the connection to the worker to be closed, because closing can hang in the driver.
    void disconnect() {
        if (connection_) connection_->release_slots();
        worker_->ask([connection = std::move(connection_), attempt = std::move(connecting_)] {});
        querying_ = {};
        silence_ = {};
    }

    NoFrame::Reason lose_connection() {
        disconnect();
        worker_->finish(Clock::duration::zero());
        worker_ = std::make_unique<Worker>("camera");
        next_attempt_ = Clock::now() + reconnect_period;
        return note_outage(NoFrame::Reason::unplugged);
    }

    NoFrame::Reason note_outage(NoFrame::Reason reason) {
        ledger_.note_outage();
        absence_ = reason;
        return reason;
    }

    /// Takes the camera's answer if it has come, and asks again after `period`. False if the camera has gone.
    bool poll_camera(Seconds period) {
        try {
            if (querying_.valid() && is_ready(querying_)) take_state(querying_.get().value());
        } catch (const Error&) {
            return false;
        }
        if (!querying_.valid() && Clock::now() - asked_at_ >= period) {
            asked_at_ = Clock::now();
            querying_ = worker_->ask([connection = connection_] { return connection->query(); });
        }
        return true;
    }

    NoFrame::Reason explain_silence() {
        Seconds interval = ledger_.interval().value_or(Seconds::zero());
        if (camera_) {
            // An unplugged network camera is as silent as one that waits for a trigger, so ask whether it is
            // there.
            if (silence_ > silent_query_period && !poll_camera(silent_query_period)) return lose_connection();
            const bool no_answer =
                querying_.valid() && !is_ready(querying_) && Clock::now() - asked_at_ > answer_limit;
            if (no_answer && silence_ > answer_limit) return lose_connection();
            if (camera_->is_on(camera_property::external_trigger)) {
                return silence_ > silent_query_period ? NoFrame::Reason::waiting_for_trigger
                                                      : NoFrame::Reason::not_yet;
            }
            interval = std::max<Seconds>(interval, Milliseconds(camera_->number(camera_property::exposure)));
        }
        const Seconds limit = std::max(stall_limit, 2 * interval + Seconds(0.5));
        if (silence_ < limit) return absence_;
        if (camera_ && connection_->restarts_when_silent() && silence_ > limit + stall_restart_delay)
            disconnect();
        return note_outage(NoFrame::Reason::stalled);
    }

    void account_for(FrameStamp& stamp) {
        ledger_.enter(stamp);
        if (camera_ && !camera_->is_on(camera_property::external_trigger)) {
            rate_.enter(stamp);
            publish_rate();
        }
        // For a source that is not live, arrival times say only how fast it was read, so drop them.
        if (!info_.live && stamp.clock == SourceClock::host) {
            stamp.time.reset();
            stamp.clock = SourceClock::none;
        }
        silence_ = {};
        absence_ = NoFrame::Reason::not_yet;
    }

    Connector connect_;
    std::unique_ptr<Worker> worker_ = std::make_unique<Worker>("camera");
    std::shared_ptr<Connection> connection_;  ///< Null while there is no connection.
    std::future<Connected> connecting_;
    /// What the last attempt to connect asked for.
    CameraRequest request_;
    Clock::time_point next_attempt_;
    Clock::time_point attempt_deadline_;
    int failed_attempts_ = 0;

    SourceInfo info_;
    bool format_changed_ = false;
    FrameLedger ledger_;
    RateCheck rate_;
    bool has_told_of_rate_ = false;
    Seconds silence_{};  ///< Spent waiting since the last frame.
    /// Why no frame comes. The next frame resets it.
    NoFrame::Reason absence_ = NoFrame::Reason::not_yet;

    std::optional<CameraState> camera_;
    std::future<std::optional<CameraState>> querying_;
    Clock::time_point asked_at_;
};

}  // namespace

std::unique_ptr<Source> open_live_source(Connector connect, const CameraRequest& request,
                                         const std::stop_token& stop) {
    auto source = std::make_unique<LiveSource>(std::move(connect));
    source->open(request, stop);
    return source;
}

}  // namespace ringscope
