#include "core/sources/bridge/push_source.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/bridge/listener.h"
#include "core/sources/bridge/frame_receiver.h"
#include "core/sources/cameras/live_wait.h"

namespace ringscope {
namespace {

/// How long a batch run waits for a sender that has died to be started again.
constexpr std::chrono::seconds lost_sender_patience{10};

/// Numbers the frames of one sender after another, and keeps their time running. Unlike FrameLedger, which
/// is for cameras, it takes a sender at its word: only a gap in the numbers is a loss, no counter wraps, and
/// two frames may have the same time.
class SenderLedger {
public:
    void note_new_sender() {
        expected_number_.reset();
        is_new_sender_ = true;
    }
    void note_outage() { outage_ = delivered_ > 0; }
    std::int64_t delivered() const { return delivered_; }

    bool goes_back(const FrameStamp& stamp) const {
        return delivered_ > 0 && !is_new_sender_ && stamp.clock == last_.clock &&
               *stamp.time - origin_ < *last_.time;
    }

    void enter(FrameStamp& stamp) {
        const Seconds time = stamp.time.value();
        if (delivered_ == 0) {
            origin_ = time;
        } else if (is_new_sender_ || stamp.clock != last_.clock || goes_back(stamp)) {
            origin_ = time - (*last_.time + (stamp.arrival - last_.arrival));
        }
        if (stamp.camera_number && expected_number_ && *stamp.camera_number > *expected_number_)
            stamp.lost_before = static_cast<std::int64_t>(*stamp.camera_number - *expected_number_);
        if (stamp.camera_number) expected_number_ = stamp.camera_number;
        if (expected_number_) ++*expected_number_;
        stamp.time = time - origin_;
        stamp.number = delivered_++;
        stamp.after_outage = std::exchange(outage_, false);
        is_new_sender_ = false;
        last_ = stamp;
    }

private:
    std::int64_t delivered_ = 0;
    FrameStamp last_;
    Seconds origin_{};  ///< Frame 0's time on the sender's present clock.
    std::optional<std::uint64_t> expected_number_;
    bool is_new_sender_ = false;
    bool outage_ = false;
};

class PushSource final : public Source {
public:
    explicit PushSource(const SourceSettings& settings)
        : settings_(settings),
          listener_(settings.location.substr(push_prefix.size()), bridge::Service::push,
                    [this](const std::string& text) { tell(text); }) {
        info_.name = settings.location;
        info_.live = true;
        info_.can_wait = settings.for_batch;
        if (settings.size) tell("Ignored for a script: --size.");
    }

    void wait_for_first_frame(const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            if (const bridge::SentFrame* sent = wait_for_frame()) return take_format(declared(sent->format));
            if (has_ended_) throw Error("The sender closed without sending a frame.");
        }
        throw Error("Opening was cancelled.");
    }

    const SourceInfo& info() const override { return info_; }

    ReadResult read(SlotSupply& slots, const std::stop_token& /*stop*/) override {
        const bridge::SentFrame* sent = wait_for_frame();
        if (has_ended_) return EndOfSource{};
        if (!sender_ && give_up_at_ && Clock::now() > *give_up_at_) {
            throw Error(fmt::format("The sender was lost after {} frames, and no other came within {} s.",
                                    ledger_.delivered(), lost_sender_patience.count()));
        }
        if (sent == nullptr)
            return NoFrame{sender_ ? NoFrame::Reason::not_yet : NoFrame::Reason::waiting_for_sender};
        if (const FrameFormat format = declared(sent->format); format != info_.format) {
            take_format(format);
            return FormatChanged{};
        }
        Frame frame = sender_->take_frame(slots);
        if (ledger_.goes_back(frame.stamp) && !std::exchange(has_gone_back_, true))
            tell("The sender's time_s went back. Later times are shifted, so that they run on.");
        ledger_.enter(frame.stamp);
        return frame;
    }

    std::vector<std::string> take_notices() override { return std::exchange(untold_, {}); }

private:
    const bridge::SentFrame* wait_for_frame() {
        answer_guests();
        if (!sender_) return nullptr;
        try {
            const bridge::SentFrame* sent = sender_->wait_for_frame(read_patience);
            if (!sender_->has_said_goodbye()) return sent;
            has_ended_ = settings_.for_batch;
            sender_.reset();
        } catch (const bridge::PeerGone&) {
            lose_sender("The sender ended without closing.");
        } catch (const Error& error) {
            const std::string cause = fmt::format("The sender was refused. {}", error.what());
            sender_->channel().refuse(cause);
            lose_sender(cause);
        }
        return nullptr;
    }

    void answer_guests() {
        using std::chrono::milliseconds;
        if (sender_ && Clock::now() < next_look_) return;
        next_look_ = Clock::now() + read_patience / 2;
        if (!guest_) guest_ = listener_.wait_for_guest(sender_ ? milliseconds(0) : read_patience);
        // The last frames of a sender that has gone come before those of the next.
        if (!guest_ || (sender_ && sender_->channel().has_hung_up())) return;
        bridge::Guest guest = std::exchange(guest_, std::nullopt).value();
        if (sender_) {
            guest.channel.refuse(info_.name + " has a sender already.");
            return;
        }
        guest.channel.say("welcome");
        sender_.emplace(std::move(guest.channel));
        info_.fps = settings_.fps.value_or(0) > 0 ? settings_.fps : guest.hello.fps;
        info_.pixel_size_um = guest.hello.pixel_size_um;
        ledger_.note_new_sender();
    }

    void lose_sender(const std::string& cause) {
        sender_.reset();
        ledger_.note_outage();
        if (!settings_.for_batch || ledger_.delivered() == 0)
            return tell(cause + " Ringscope waits for another.");
        give_up_at_ = Clock::now() + lost_sender_patience;
        tell(fmt::format("{} Ringscope waits {} s for another.", cause, lost_sender_patience.count()));
    }

    /// `--format mono12` says how many bits of a 16-bit array the sensor uses.
    FrameFormat declared(FrameFormat sent) const {
        if (settings_.format && settings_.format->type == sent.pixel.type) sent.pixel = *settings_.format;
        return sent;
    }

    void take_format(const FrameFormat& format) {
        info_.format = format;
        if (settings_.format && *settings_.format != format.pixel) {
            tell(fmt::format("The sender's frames are {}, so --format {} is ignored.", name_of(format.pixel),
                             name_of(*settings_.format)));
        }
    }

    // Nobody collects notices until the first frame, and other processes decide how many there are.
    void tell(const std::string& text) {
        constexpr std::size_t most_untold = 32;
        if (untold_.size() < most_untold && std::ranges::count(untold_, text) == 0) untold_.push_back(text);
    }

    const SourceSettings settings_;
    SourceInfo info_;
    std::vector<std::string> untold_;
    bridge::Listener listener_;
    Clock::time_point next_look_;
    std::optional<bridge::Guest> guest_;  ///< The next sender.
    std::optional<FrameReceiver> sender_;
    SenderLedger ledger_;
    std::optional<Clock::time_point> give_up_at_;
    bool has_ended_ = false;
    bool has_gone_back_ = false;
};

}  // namespace

std::unique_ptr<Source> open_push_source(const SourceSettings& settings, const std::stop_token& stop) {
    auto source = std::make_unique<PushSource>(settings);
    source->wait_for_first_frame(stop);
    return source;
}

}  // namespace ringscope
