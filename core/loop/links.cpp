#include "core/loop/links.h"

#include <fmt/format.h>
#include <poll.h>
#include <termios.h>

#include <array>
#include <atomic>
#include <mutex>
#include <set>

#include "core/base/clock.h"
#include "core/loop/link.h"

namespace ringscope {

/// All that the thread touches, so that it can be left behind in a driver or a name server that hangs.
class Links::State {
public:
    /// One device that serves both ways is opened twice.
    struct End {
        std::optional<LinkAddress> wanted;
        // Only the links' thread changes these two, so it reads them without the lock.
        std::optional<LinkAddress> address;
        std::unique_ptr<Link> link;

        bool is_on() const { return wanted && wanted == address; }
    };

    explicit State(Listener listener) : listener_(std::move(listener)) {}

    void want(End& end, const std::optional<LinkAddress>& address) {
        const std::scoped_lock lock(mutex_);
        end.wanted = address;
        failure_.clear();
        if (address) told_.clear();
    }

    bool send(const std::string& trace, std::int64_t frame) try {
        const std::scoped_lock lock(mutex_);
        if (output.is_on()) output.link->send(trace, frame);
        return output.is_on();
    } catch (const LinkLost& error) {
        give_up(output, error);
        return false;
    } catch (const Error& error) {
        tell_once(Notice::Level::error, error.what());
        return false;
    }

    LinkStatus status() const {
        const std::scoped_lock lock(mutex_);
        return {{output.wanted, input.wanted}, output.is_on(), input.is_on(), bytes_marked_, failure_};
    }

    // The links' thread.

    /// Makes `end` what is wanted. Throws Error.
    void reopen(End& end) {
        std::unique_lock lock(mutex_);
        const LinkAddresses both{output.wanted, input.wanted};
        const std::optional<LinkAddress> wanted = end.wanted;
        if (wanted == end.address) return;
        std::unique_ptr<Link> link = std::move(end.link);
        end.address.reset();
        lock.unlock();

        link.reset();
        if (!wanted) return;
        try {
            check_link_addresses(both);
            link = wanted->kind == LinkAddress::Kind::serial ? open_serial_link(*wanted)
                                                             : open_osc_link(*wanted);
        } catch (const Error&) {
            lock.lock();
            if (end.wanted == wanted) end.wanted.reset();
            throw;
        }
        // Bytes from before would be marked at the wrong time.
        if (&end == &input) ::tcflush(link->descriptor(), TCIFLUSH);
        lock.lock();
        end.link = std::move(link);
        end.address = wanted;
    }

    /// Returns how long to sleep.
    Clock::duration watch() {
        constexpr int longest_poll_ms = 20;
        for (End* end : {&output, &input}) {
            try {
                reopen(*end);
            } catch (const Error& error) {
                tell_once(Notice::Level::error, error.what());
            }
        }
        if (!output.link && !input.link) return std::chrono::hours(1);
        // An output is watched only for errors, which poll reports unasked. Its bytes may be for another
        // reader.
        std::array watched{pollfd{output.link ? output.link->descriptor() : -1, 0, 0},
                           pollfd{input.link ? input.link->descriptor() : -1, POLLIN, 0}};
        if (::poll(watched.data(), watched.size(), longest_poll_ms) <= 0) return {};
        if (watched[1].revents != 0) pass_on(receive(input));
        if (watched[0].revents != 0) receive(output);
        return {};
    }

    End output;
    End input;

private:
    std::string receive(End& end) try { return end.link->receive(); } catch (const LinkLost& error) {
        give_up(end, error);
        return {};
    } catch (const Error& error) {
        tell_once(Notice::Level::warning, error.what());
        return {};
    }

    void pass_on(const std::string& bytes) {
        if (!status().is_reading) return;
        if (const Clock::time_point now = Clock::now(); now - second_began_ > std::chrono::seconds(1)) {
            second_began_ = now;
            bytes_in_second_ = 0;
        }
        for (const char byte : bytes) {
            if (++bytes_in_second_ > most_bytes_a_second) {
                return tell_once(
                    Notice::Level::error,
                    fmt::format(
                        "{} sent more than {} bytes in a second, and those beyond that have no marker.",
                        input.address->place, most_bytes_a_second));
            }
            if (listener_.mark(static_cast<std::uint8_t>(byte))) {
                ++bytes_marked_;
            } else {
                tell_once(Notice::Level::warning,
                          "A serial byte came before the first frame, so it has no marker.");
            }
        }
    }

    void give_up(End& end, const Error& error) {
        tell_once(Notice::Level::error, error.what());
        const std::scoped_lock lock(mutex_);
        if (end.is_on()) end.wanted.reset();
    }

    void tell_once(Notice::Level level, const std::string& text) {
        {
            const std::scoped_lock lock(mutex_);
            failure_ = text;
            if (!told_.insert(text).second) return;
        }
        listener_.notify(level, text);
    }

    const Listener listener_;
    mutable std::mutex mutex_;
    std::string failure_;
    std::set<std::string> told_;
    std::atomic<std::int64_t> bytes_marked_ = 0;
    Clock::time_point second_began_;
    int bytes_in_second_ = 0;
};

Links::Links(Listener listener) : state_(std::make_shared<State>(std::move(listener))) {
    worker_.repeat([state = state_] { return state->watch(); });
}

void Links::open_and_wait(const LinkAddresses& addresses) {
    const auto open_both = [state = state_, addresses] {
        state->want(state->output, addresses.send);
        state->reopen(state->output);
        state->want(state->input, addresses.markers_from);
        state->reopen(state->input);
    };
    worker_.ask(open_both).get();
}

void Links::send_to(const std::optional<LinkAddress>& address) {
    state_->want(state_->output, address);
    worker_.waker()();
}

void Links::read_from(const std::optional<LinkAddress>& address) {
    state_->want(state_->input, address);
    worker_.waker()();
}

bool Links::send(const std::string& trace, std::int64_t frame) {
    return state_->send(trace, frame);
}

LinkStatus Links::status() const {
    return state_->status();
}

// Closing a serial line waits until its last byte has left, which a jammed device draws out to 30 s.
void Links::finish() {
    for (State::End* end : {&state_->output, &state_->input}) {
        state_->want(*end, std::nullopt);
        worker_.post([state = state_, end] { state->reopen(*end); });
    }
    worker_.finish(std::chrono::seconds(2));
}

}  // namespace ringscope
