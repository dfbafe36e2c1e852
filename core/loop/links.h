#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "core/base/notice.h"
#include "core/loop/link_address.h"
#include "core/threads/worker.h"

namespace ringscope {

struct LinkStatus {
    LinkAddresses wanted;   ///< One that cannot be opened, or is lost, is taken out.
    bool is_armed = false;  ///< `wanted.send` is open.
    bool is_reading = false;
    std::int64_t bytes_marked = 0;
    std::string failure;  ///< The last one since the user asked for something.
};

/// The output of a closed loop and its source of markers. A thread of its own opens, watches and closes
/// them. A device that was lost is not opened again unasked, because its name may by then be another's.
/// Any thread.
class Links {
public:
    /// `notify` may be called after the Links are gone, so it must own what it touches.
    struct Listener {
        std::function<void(Notice::Level level, const std::string& text)> notify;
        /// Returns false if there is no frame to mark yet.
        std::function<bool(std::uint8_t byte)> mark;
    };

    /// A device that sends more than this is not sending events, and would bury the recording in markers.
    static constexpr int most_bytes_a_second = 1000;

    explicit Links(Listener listener);
    ~Links() { finish(); }

    /// Waits until both are open. Throws Error.
    void open_and_wait(const LinkAddresses& addresses);
    // These return at once, and a failure is a notice. Nothing more goes to or comes from the old address.
    void send_to(const std::optional<LinkAddress>& address);
    void read_from(const std::optional<LinkAddress>& address);

    /// Writes one firing, on the caller's thread and without waiting. Returns whether it was written.
    bool send(const std::string& trace, std::int64_t frame);
    LinkStatus status() const;
    /// Closes both for good. Only for the owner.
    void finish();

private:
    class State;

    const std::shared_ptr<State> state_;
    Worker worker_{"links"};
};

}  // namespace ringscope
